label: Yawn
keywords: [yawn, sleepy, boring]
layer: upper_body
duration: 3.5
sustain: [1.4, 1.9]
keys:
  - {time: 0.35, spine: {bend: 2}, head: {nod: 3}, face: {tired: 0.7, jawOpen: 0.15}}
  - time: 1.15
    spine: {bend: -9}
    head: {nod: -14, tilt: 5}
    shrug: 12
    right: {at: mouth, with: fingers, move: {forward: 4, down: 2}, fingers: in up, elbow: down, shape: relaxed}
    face: {yawn: 1}
  - {time: 1.95, spine: {bend: -11}, head: {nod: -17, tilt: 8}, shrug: 15}
  - time: 2.7
    spine: {bend: 7}
    head: {nod: 6, tilt: 2}
    shrug: -4
    right: {at: front, move: {out: 10, down: 14, forward: 15}, palm: back in}
    face: {tired: 1}
