label: Cry
keywords: [cry, crying, boohoo, waah]
layer: upper_body
duration: 4
sustain: [1.4, 2.9]
keys:
  - time: 0.45
    spine: {bend: -3}
    head: {nod: -4}
    shrug: 9
    hands: {at: front, move: {out: 11, down: 8, forward: 18}, palm: up back, shape: claw}
    face: {sad: 1}
  - time: 1.0
    spine: {bend: 19}
    head: {nod: 17}
    hands: {at: eye, move: {down: 4, out: 1.5}, fingers: up up in, elbow: down out out, shape: relaxed}
    face: {cry: 1}
  - {time: 3.1, spine: {bend: 21}}
oscillate:
  - {from: 0.9, to: 3.2, rate: 4, wave: bounce, shrug: 4.5, spine: {bend: -2}}
  - {from: 0.9, to: 3.2, rate: 0.67, spine: {bend: 3.5}, head: {turn: 4}}
