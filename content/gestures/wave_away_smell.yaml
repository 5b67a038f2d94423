label: Wave away a smell
keywords: [stinks, pew, smelly]
layer: upper_body
duration: 2.4
sustain: [0.8, 1.6]
keys:
  - time: 0.45
    spine: {bend: -7, twist: 6}
    head: {turn: 20, nod: 4, jut: -9}
    shrug: 5
    right: {at: front, move: {out: 5, up: 21, forward: 15}, palm: in, fingers: up forward, elbow: down, shape: flat}
    face: {disgusted: 1}
  - {time: 1.75, head: {turn: 26}}
oscillate:
  - {from: 0.4, to: 1.9, rate: 3.7, right: {move: {out: 4}}}
  - {from: 0.4, to: 1.9, rate: 3.7, phase: -0.12, right: {wrist: {flex: -24}}}
