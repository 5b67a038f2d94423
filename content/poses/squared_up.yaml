label: Squared up
stance: 40
crouch: 3
hips: {bend: 9}
spine: {bend: 12, twist: -8}
head: {nod: 0, jut: 10}
shrug: 20
left_foot: {move: {forward: 13}}
left: {at: shoulder, move: {out: 15, down: 37, forward: 20}, palm: in up, elbow: back out, shape: fist}
right: {at: shoulder, move: {out: 17, down: 39, forward: 13}, palm: in up, elbow: back out, shape: fist}
