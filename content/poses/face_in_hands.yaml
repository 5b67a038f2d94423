label: Face in hands
spine: {bend: 26}
head: {nod: 26}
shrug: 5
hunch: 12
hands: {at: eye, move: {forward: 1, down: 3, out: 2}, fingers: up up in, elbow: down out, shape: cup}
