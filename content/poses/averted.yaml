label: Turning aside
hips: {twist: -10, move: {right: 3}}
spine: {bend: -8, twist: -18, lean: -13}
head: {turn: -30, tilt: -5, jut: -7}
shrug: 6
left: {shrug: 14}
