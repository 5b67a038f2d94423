label: Chin up
spine: {bend: -3}
head: {nod: -11}
