label: Braced
spine: {bend: 6}
head: {nod: 2, jut: 10}
shrug: 16
hands: {shape: fist}
