label: Dust off a shoulder
keywords: [effortless]
layer: upper_body
duration: 2.4
sustain: [0.7, 1.15]
keys:
  - time: 0.6
    spine: {bend: -4, twist: 5}
    head: {turn: 32, nod: 13, tilt: -4}
    left: {hunch: 10}
    right: {at: other shoulder, with: fingers, move: {up: 1}, elbow: down forward, shape: flat}
    face: {smirk: 0.6, eyeLookDown: 0.5}
  - {time: 1.5}
  - time: 1.9
    spine: {bend: -6, twist: 0}
    head: {turn: 0, nod: -8, tilt: 3}
    left: {hunch: 0}
    right: {at: front, move: {out: 8, down: 14, forward: 17}, palm: back, shape: relaxed}
    face: {smirk: 0.9}
oscillate:
  - {from: 0.65, to: 1.55, rate: 2.2, wave: pulse, right: {move: {in: 5, forward: 7}, wrist: {flex: -30}}}
