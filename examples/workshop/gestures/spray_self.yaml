description: Hold a can at arm's length, and spray from the head down.
hidden: true
layer: upper_body
duration: 3.6
markers: {hair: 1.0, top: 1.8, bottom: 2.6}
keys:
  - time: 0.7
    spine: {bend: -6}
    head: {turn: 20, nod: -8}
    right: {at: shoulder, move: {up: 22, forward: 38}, palm: in, fingers: forward in, elbow: down out, shape: grip}
    face: {eyes_closed: 1, mouthPress: 0.8, noseSneer: 0.5}
  - {time: 1.8, head: {turn: 10, nod: 0}, right: {move: {in: 6, down: 6, forward: 42}}}
  - {time: 2.8, spine: {bend: 8}, head: {turn: 0, nod: 18}, right: {move: {down: 34, forward: 32}}, face: {smile: 0.6}}
oscillate:
  - {from: 0.7, to: 2.8, rate: 2, right: {arm: {roll: 9}}}
