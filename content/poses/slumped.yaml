label: Slumped
hips: {bend: -4, move: {forward: 2}}
crouch: 1.5
spine: {bend: 24}
head: {nod: 6, jut: 10}
shrug: -5
hunch: 14
