label: Hide face
keywords: [embarrassed, embarrassing, blush]
layer: upper_body
duration: 2.9
sustain: [0.9, 1.7]
keys:
  - time: 0.45
    spine: {bend: 11, twist: 8}
    head: {nod: 14, turn: 6}
    shrug: 14
    hands: {at: eye, move: {down: 4, out: 1.5}, fingers: up up in, elbow: down out out, shape: flat}
    face: {shy: 0.8, eyes_closed: 1}
  - {time: 1.7}
  - time: 2.15
    spine: {bend: 5, twist: 2}
    head: {nod: 6, turn: 0, tilt: 6}
    shrug: 9
    hands: {move: {down: 15, out: 1, forward: 2}, shape: relaxed}
    face: {shy: 1}
oscillate:
  - {from: 0.5, to: 1.85, rate: 1.25, spine: {twist: 6}}
