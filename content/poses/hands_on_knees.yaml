label: Hands on knees
stance: 36
crouch: 9
hips: {bend: 42}
spine: {bend: 14}
head: {nod: 8}
shrug: 12
hands: {at: thigh, move: {down: 4}, fingers: down in, elbow: out back, shape: cup}
