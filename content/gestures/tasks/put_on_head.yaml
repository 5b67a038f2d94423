description: Put on, or take off, something that is worn on the head.
hidden: true
layer: upper_body
duration: 1.6
markers: {worn: 0.8}
keys:
  - time: 0.6
    head: {nod: 8}
    right: {at: forehead, move: {forward: 10, up: 8, out: 8}, palm: in, fingers: up forward, elbow: down out, shape: grip}
  - {time: 0.9, right: {move: {forward: 8, up: 4, out: 8}}}
