label: Drink
keywords: [cheers, drink]
layer: upper_body
duration: 3.2
sustain: [1.4, 2.0]
markers: {sip: 1.3}
keys:
  - {time: 0.4, pose: hold_right, head: {nod: 7}}
  - time: 0.95
    head: {nod: 2, jut: 5}
    right: {at: mouth, move: {forward: 6, down: 7, out: 3.5}, palm: in, fingers: forward in, elbow: down, shape: grip}
    face: {mouthFunnel: 0.4, eyeLookDown: 0.4}
  - time: 1.35
    spine: {bend: -5}
    head: {nod: -16, jut: 0}
    right: {move: {forward: 9, down: 3, out: 3.5}, fingers: up forward in, elbow: down out}
    face: {mouthPucker: 0.5, eyes_closed: 0.8}
  - {time: 2.05, head: {nod: -20}}
  - {time: 2.6, pose: hold_right, spine: {bend: 1}, head: {nod: 2}, face: {smile: 0.5, jawOpen: 0.12}}
oscillate:
  - {from: 1.35, to: 2.1, rate: 3.3, head: {jut: 1}}
