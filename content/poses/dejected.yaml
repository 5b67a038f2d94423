label: Dejected
spine: {bend: 26}
head: {nod: 26, jut: 8}
shrug: -9
hunch: 17
