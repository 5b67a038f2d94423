label: Cowering
crouch: 17
knees: in
hips: {bend: 18}
spine: {bend: 22, twist: -10, lean: -8}
head: {nod: -14, turn: 6}
shrug: 18
left: {at: forehead, move: {up: 6, forward: 7}, with: back, palm: forward up, elbow: out forward down, shape: open}
right: {at: chin, with: knuckles, move: {out: 3, down: 2, forward: 3}, palm: back in, shape: fist}
