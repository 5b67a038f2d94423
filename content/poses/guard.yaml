label: Fighting guard
spine: {bend: 7}
head: {nod: 3}
shrug: 5
left: {at: shoulder, move: {in: 6, up: 5, forward: 27}, palm: in in forward, elbow: down, shape: fist}
right: {at: shoulder, move: {in: 5, up: 4, forward: 20}, palm: in, elbow: down, shape: fist}
