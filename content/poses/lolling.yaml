label: Lolling
spine: {bend: -10, lean: -8}
head: {tilt: -26, nod: -22}
shrug: -8
