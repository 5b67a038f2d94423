label: Waiting
weight: left
hips: {bend: -4, move: {left: 2, forward: 3}}
spine: {bend: 2, lean: 5}
head: {tilt: 20, nod: -10}
shrug: -7
right_foot: {move: {out: 11, forward: 13}, turn: 30}
