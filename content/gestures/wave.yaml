label: Wave
keywords: [hi, hello, hey, hiya, wave]
variants: {angry: wave_curt, bored: wave_curt, disgusted: wave_curt, shy: wave_small, fear: wave_small, flirty: wave_fingers, flirty_coy: wave_fingers}
layer: upper_body
duration: 2.7
sustain: [0.9, 1.7]
keys:
  - {time: 0.1, spine: {bend: 1.5, lean: -1}, head: {nod: 2}, face: {smile: 0.4, raised_eyebrows: 0.6}}
  - time: 0.55
    spine: {lean: 5, twist: -3, bend: -2}
    head: {tilt: -9, nod: -2, turn: 3}
    right: {at: shoulder, move: {out: 20, up: 26, forward: 23}, palm: forward, elbow: down out, shape: open}
    face: {happy: 0.7, raised_eyebrows: 0.5}
  - {time: 0.9, face: {happy: 0.7}}
  - time: 1.95
    right: {move: {out: 20, up: 25, forward: 24}}
oscillate:
  - {from: 0.5, to: 2.05, rate: 2.5, right: {arm: {roll: 13, bend: -11}}, spine: {lean: -0.6}}
  - {from: 0.5, to: 2.05, rate: 2.5, phase: -0.14, right: {wrist: {tilt: -13}}}
