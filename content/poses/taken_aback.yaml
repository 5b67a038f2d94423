label: Taken aback
hips: {move: {back: 5}}
spine: {bend: -12}
head: {nod: -3, jut: -6}
shrug: 16
right_foot: {move: {back: 20, out: 7}, turn: 18}
left: {at: shoulder, move: {out: 25, down: 3, forward: 16}, palm: forward, fingers: up up out, elbow: down, shape: open}
right: {at: shoulder, move: {out: 28, down: 9, forward: 15}, palm: forward, fingers: up out, elbow: down, shape: open}
