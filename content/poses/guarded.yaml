label: Guarded
spine: {bend: 4, twist: 8}
head: {nod: 4, turn: -8}
shrug: 5
hunch: 7
left: {at: rest, arm: {swing: 6, out: -2}}
right: {at: other arm, move: {down: 8}, shape: cup, elbow: down out}
