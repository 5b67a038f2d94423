label: Hands on knees
stance: 36
crouch: 9
hips: {bend: 48}
spine: {bend: 14}
head: {nod: 8}
shrug: 12
hands: {at: knee, move: {up: 11}, fingers: down in, elbow: out back, shape: cup}
