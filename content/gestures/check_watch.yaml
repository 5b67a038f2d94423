label: Check watch
keywords: [hurry]
layer: upper_body
duration: 2.9
sustain: [1.1, 1.8]
keys:
  - time: 0.35
    left: {at: shoulder, move: {down: 30, forward: 42}, palm: down in, shape: ponder}
    head: {nod: 5}
  - time: 0.7
    spine: {bend: 5, twist: -3}
    head: {nod: 22, turn: 10, tilt: 4}
    left: {at: front, move: {in: 1, down: 4, forward: 22}, palm: down down forward, fingers: in, elbow: out down, shape: fist}
    face: {eyeLookDown: 0.6, browDown: 0.3}
  - {time: 1.85, head: {nod: 24, jut: 4}, face: {eyeLookDown: 0.6, raised_eyebrows: 0.5, mouthPress: 0.5}}
  - time: 2.35
    spine: {bend: -2, twist: 0}
    head: {nod: -5, turn: -6, tilt: 0, jut: 0}
    left: {at: rest, arm: {bend: 35}, shape: relaxed}
    face: {bored: 0.7}
