label: Proud
spine: {bend: -9}
head: {nod: 2, jut: -5}
hunch: -11
shrug: 1
