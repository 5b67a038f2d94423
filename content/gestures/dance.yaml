label: Dance
keywords: [dance, party, boogie]
duration: 5.2
sustain: [1.0, 3.0]
keys:
  - time: 0.5
    crouch: 3
    spine: {bend: 3}
    hands: {at: shoulder, move: {out: 11, down: 9, forward: 27}, palm: in forward, elbow: down out, shape: ponder}
    face: {happy: 0.9}
  - {time: 1.5}
  - time: 2.0
    spine: {bend: -5}
    head: {nod: -6}
    hands: {at: shoulder, move: {out: 14, up: 36, forward: 17}, palm: forward in, shape: relaxed}
    face: {grin: 0.9, eyeBlink: 0.4}
  - {time: 2.5}
  - time: 3.0
    spine: {bend: 3}
    head: {nod: 0}
    hands: {at: shoulder, move: {out: 11, down: 9, forward: 27}, palm: in forward, elbow: down out, shape: ponder}
    face: {happy: 0.9}
  - {time: 4.5}
oscillate:
  - {from: 0.25, to: 4.75, rate: 2, wave: pulse, crouch: 6, shrug: -3}
  - {from: 0.33, to: 4.83, rate: 2, wave: pulse, head: {nod: 7}, hands: {arm: {bend: -14}}}
  - from: 0.25
    to: 4.75
    rate: 1
    hips: {lean: -7, twist: 10, move: {left: 7}}
    spine: {lean: 13, twist: -22}
    left_foot: {knee: 8}
    right_foot: {knee: -8}
  - from: 0.25
    to: 4.75
    rate: 1
    phase: -0.1
    head: {tilt: 5, turn: 8}
    left: {arm: {swing: 16, roll: 16}}
    right: {arm: {swing: -16, roll: -16}}
