label: Aching back
stance: 28
crouch: 3
hips: {bend: 9}
spine: {lean: -4}
head: {tilt: -10}
left: {at: lower back, move: {out: 6}, fingers: down in, elbow: out back, shape: flat}
right: {at: eye, with: knuckles, elbow: out down, shape: fist}
