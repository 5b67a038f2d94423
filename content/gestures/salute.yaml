label: Salute
keywords: [salute, aye, o7]
layer: upper_body
duration: 2.2
looseness: 0.6
sustain: [0.95, 1.4]
keys:
  - time: 0.5
    spine: {bend: -7}
    head: {nod: 1, jut: -4}
    hunch: -7
    right: {at: temple, with: tip, move: {out: 1}, palm: down down forward, fingers: in in up, elbow: out, shape: flat}
    left: {at: rest, arm: {out: -3, bend: -8}, shape: flat}
    face: {mouthPress: 0.4, browDown: 0.2}
  - {time: 1.45}
  - {time: 1.63, ease: snap, right: {move: {out: 14, forward: 16, up: 2}, fingers: up forward in}}
