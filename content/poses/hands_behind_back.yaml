label: Hands behind back
spine: {bend: -4}
head: {nod: 3}
hunch: -8
left: {at: lower back, move: {down: 4, back: 1}, with: back, fingers: in down, elbow: out back, shape: cup}
right: {at: lower back, move: {down: 5, back: 4}, with: back, fingers: in down, elbow: out back, shape: cup}
