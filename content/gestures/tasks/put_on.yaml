description: Put on, or take off, something that is worn below the neck.
hidden: true
layer: upper_body
duration: 1.5
markers: {worn: 0.75}
keys:
  - time: 0.5
    head: {nod: 18}
    hands: {at: chest, move: {forward: 20, down: 12, out: 6}, palm: in, fingers: forward in, elbow: down, shape: grip}
    face: {eyeLookDown: 0.5}
  - {time: 0.85, hands: {move: {forward: 19, down: 12, out: 3}}}
