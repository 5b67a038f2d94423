label: Inspect nails
hidden: true
layer: upper_body
duration: 3.8
sustain: [1.0, 1.6]
keys:
  - time: 0.7
    spine: {bend: -2}
    head: {nod: 16, turn: -13, tilt: -7}
    right: {at: shoulder, move: {in: 4, down: 5, forward: 26}, palm: back up, elbow: down, shape: grip}
    face: {bored: 0.7, eyeLookDown: 0.5}
  - {time: 1.65, head: {tilt: -2}, right: {wrist: {twist: -12}}}
  - time: 2.2
    spine: {bend: -5}
    head: {nod: 9, turn: -10, tilt: 9, jut: -5}
    right: {at: shoulder, move: {down: 7, forward: 42}, palm: forward forward down, shape: open}
    face: {bored: 0.5, raised_eyebrows: 0.4, pout: 0.3, eyeLookDown: 0.3}
  - {time: 3.05, head: {tilt: 12}, right: {wrist: {tilt: 12}}}
