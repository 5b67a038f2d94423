label: Wave
keywords: [hi, hello, hey, hiya, wave]
layer: upper_body
duration: 2.6
sustain: [0.9, 1.7]
keys:
  - time: 0.48
    windup: 0.06
    spine: {lean: 5, twist: -3, bend: -2}
    head: {tilt: -9, nod: -2, turn: 3}
    right: {at: shoulder, move: {out: 25, up: 27, forward: 19}, palm: forward, elbow: down out, shape: open}
    face: {smile: 0.8, raised_eyebrows: 0.5}
  - {time: 0.9, face: {smile: 0.8, raised_eyebrows: 0.15}}
  - time: 1.95
    right: {move: {out: 25, up: 24, forward: 20}}
oscillate:
  - {from: 0.42, to: 2.05, rate: 2.5, right: {arm: {roll: 13, bend: -11}}, spine: {lean: -0.6}}
  - {from: 0.42, to: 2.05, rate: 2.5, phase: -0.14, right: {wrist: {tilt: -13}}}
