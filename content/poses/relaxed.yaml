label: Relaxed
weight: left
spine: {bend: -2}
head: {tilt: 3}
shrug: -2
right_foot: {move: {out: 3, forward: 6}, turn: 12}
