label: Pondering
extends: thinking
weight: right
hips: {bend: 9, lean: -4}
spine: {bend: 5, lean: -12}
head: {tilt: -17, nod: -6, jut: 7}
right_foot: {move: {forward: 13, out: 4}, turn: 10}
