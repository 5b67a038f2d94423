label: Coy
weight: right
spine: {twist: 10}
head: {nod: 9, turn: -6, tilt: 11}
left_foot: {move: {in: 2, forward: 7}, turn: -10, knee: -12}
left: {shrug: 11, hunch: 10}
