label: Blow a kiss
keywords: [mwah, kiss, xoxo]
layer: upper_body
duration: 2.6
markers: {kiss: 1.15}
keys:
  - time: 0.55
    spine: {bend: -2}
    head: {nod: 3, tilt: -5}
    shrug: 5
    right: {at: mouth, with: fingers, move: {down: 4, forward: 1}, fingers: up up in, elbow: down, shape: flat}
    face: {kiss: 1, eyeBlink: 0.7}
  - {time: 0.9, spine: {bend: -4}, head: {nod: 5}}
  - time: 1.3
    spine: {bend: 7, twist: 5}
    head: {nod: -12, jut: 9, tilt: 5, turn: -5}
    shrug: 1
    right: {at: shoulder, move: {out: 4, up: 1, forward: 46}, palm: up, fingers: forward, shape: open}
    face: {mouthFunnel: 0.5, mouthPucker: 0.5, raised_eyebrows: 0.5}
  - time: 1.85
    spine: {bend: 3}
    head: {nod: -3, jut: 3, tilt: 9}
    right: {move: {out: 15, down: 5, forward: 46}}
    face: {smile: 0.9}
