label: Hunched
spine: {bend: 15}
head: {nod: -3, jut: 10}
shrug: 11
hunch: 13
