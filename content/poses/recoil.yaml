label: Recoiling
crouch: 3
hips: {move: {back: 5}}
spine: {bend: -9, twist: 10}
head: {nod: 12, turn: -4, jut: -10}
shrug: 13
left: {at: shoulder, move: {in: 2, down: 6, forward: 19}, palm: forward forward down, shape: claw}
right: {at: shoulder, move: {in: 4, down: 10, forward: 26}, palm: forward forward down, shape: claw}
