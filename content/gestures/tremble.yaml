label: Tremble
keywords: [brr, scared]
duration: 2.8
sustain: [0.9, 2.0]
keys:
  - time: 0.5
    crouch: 5
    knees: in
    spine: {bend: 11}
    head: {nod: -3, jut: -3}
    shrug: 15
    hunch: 9
    hands: {at: front, move: {out: 5, up: 6, forward: 8}, palm: in back, elbow: down, shape: fist}
    face: {fear: 0.9}
  - {time: 2.15}
oscillate:
  - {from: 0.25, to: 2.4, rate: 8, wave: noise, hands: {move: {out: 0.9}}, head: {turn: 1.6}, feet: {knee: 5}}
  - {from: 0.25, to: 2.4, rate: 6.3, wave: noise, shrug: 1.8, spine: {twist: 1}, crouch: 0.3}
