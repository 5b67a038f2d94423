label: Rub eyes
hidden: true
layer: upper_body
duration: 2.9
sustain: [1.0, 2.0]
keys:
  - time: 0.7
    spine: {bend: 8}
    head: {nod: 12}
    shrug: 4
    hands: {at: eye, with: knuckles, move: {out: 1.5, down: 1}, palm: in forward, elbow: down out, shape: fist}
    face: {tired: 0.6, eyes_closed: 1}
  - {time: 2.1}
oscillate:
  - {from: 0.65, to: 2.2, rate: 3, hands: {move: {out: 0.8}, wrist: {twist: 13}}, head: {turn: 1.5}}
