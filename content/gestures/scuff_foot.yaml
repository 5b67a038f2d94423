label: Scuff a foot
hidden: true
duration: 3.1
sustain: [1.0, 2.1]
keys:
  - {time: 0.3, hips: {move: {left: 2.5}}, head: {nod: 9}, face: {shy: 0.5}}
  - time: 0.7
    hips: {lean: -3, move: {left: 3.5}}
    spine: {bend: 6, lean: 4}
    head: {nod: 22, tilt: -6, turn: -6}
    shrug: 6
    hunch: 6
    right_foot: {move: {forward: 3}, heel: 32, knee: -10}
    face: {shy: 0.8, eyeLookDown: 0.6}
  - {time: 2.35}
oscillate:
  - {from: 0.6, to: 2.5, rate: 0.9, right_foot: {move: {forward: 10}, heel: -10}, hips: {twist: 4}, spine: {twist: -8}}
  - {from: 0.6, to: 2.5, rate: 0.9, phase: 0.25, right_foot: {move: {out: 2}, turn: 10}}
