label: Holding in the right hand
right: {at: shoulder, move: {out: 3, down: 25, forward: 29}, palm: in, fingers: forward, shape: grip}
