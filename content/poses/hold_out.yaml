label: Holding out in front
spine: {bend: 2}
right: {at: shoulder, move: {in: 4, down: 15, forward: 50}, palm: in, fingers: forward, shape: grip}
