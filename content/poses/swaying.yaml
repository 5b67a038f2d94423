label: Swaying
spine: {bend: -3, lean: 7, twist: 6}
head: {nod: -7, tilt: 12}
