label: Sagging
weight: right
crouch: 4
spine: {bend: 14, lean: -9}
head: {tilt: -24, nod: 8}
right: {shrug: -9}
left_foot: {move: {out: 12, forward: 4}, turn: 16}
