label: Hands in pockets
hands: {at: hip, move: {down: 11, forward: 5, in: 2}, fingers: down down in, elbow: back back out, shape: flat}
