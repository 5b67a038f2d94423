label: Beckon
keywords: [cmon, beckon]
layer: upper_body
duration: 2.3
sustain: [0.75, 1.25]
keys:
  - time: 0.5
    windup: 0.06
    spine: {twist: 6, bend: 3}
    head: {turn: -6, tilt: -6}
    right: {at: shoulder, move: {out: 6, down: 12, forward: 44}, palm: up, shape: flat}
    face: {smile: 0.6, raised_eyebrows: 0.5}
  - {time: 1.7}
oscillate:
  - {from: 0.45, to: 1.95, rate: 2, wave: pulse, right: {arm: {bend: 48}}, head: {nod: -4}, spine: {bend: -3}}
  - {from: 0.5, to: 2.0, rate: 2, wave: pulse, right: {wrist: {flex: 28}, shape: grip}}
