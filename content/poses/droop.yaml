label: Drooping
weight: right
spine: {bend: 13}
head: {nod: 11, tilt: -9, jut: 7}
shrug: -7
hunch: 10
