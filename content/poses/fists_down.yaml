label: Fists thrust down
stance: 34
hips: {bend: 11}
spine: {bend: 7}
head: {nod: -4, jut: 12}
shrug: 24
right_foot: {move: {forward: 13}}
left: {arm: {swing: -20, out: 15, bend: -22}, wrist: {flex: 20}, shape: fist}
right: {arm: {swing: -16, out: 18, bend: -18}, wrist: {flex: 15}, shape: fist}
