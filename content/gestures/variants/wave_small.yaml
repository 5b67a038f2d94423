description: A flutter of the hand, with the elbow kept in.
hidden: true
layer: upper_body
duration: 2.5
sustain: [0.8, 1.55]
keys:
  - time: 0.55
    spine: {twist: 6, lean: -2}
    head: {tilt: -10, nod: 6}
    shrug: 7
    right: {at: shoulder, move: {out: 9, up: 12, forward: 22}, palm: forward, elbow: down, shape: open}
    face: {smile: 0.4, browInnerUp: 0.3}
  - {time: 1.8, right: {move: {out: 8, up: 9, forward: 21}}}
oscillate:
  - {from: 0.5, to: 1.85, rate: 2.67, right: {wrist: {tilt: -17}, arm: {roll: 5}}}
