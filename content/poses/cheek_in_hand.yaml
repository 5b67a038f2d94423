label: Cheek in hand
extends: waiting
head: {tilt: 22, nod: 6}
left: {at: cheek, with: knuckles, elbow: down, shape: fist}
right: {at: other elbow, shape: cup}
