label: Giggle
keywords: [hehe, heehee, teehee, giggle]
layer: upper_body
duration: 2.2
sustain: [0.8, 1.4]
keys:
  - time: 0.45
    spine: {bend: 7, twist: 6}
    head: {nod: 6, tilt: 10, turn: 8}
    shrug: 10
    right: {at: mouth, with: fingers, move: {forward: 2, down: 2}, fingers: up in, elbow: down, shape: relaxed}
    face: {grin: 0.9, eyeSquint: 0.7, cheekSquint: 0.6}
  - {time: 1.55, head: {tilt: 6, turn: 3}}
oscillate:
  - {from: 0.25, to: 1.75, rate: 5, decay: 0.3, shrug: 3, spine: {bend: 1.4}, head: {nod: -1}}
