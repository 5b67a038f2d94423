label: Facepalm
keywords: [facepalm, doh, smh, ugh]
layer: upper_body
duration: 2.8
sustain: [1.0, 1.9]
keys:
  - time: 0.38
    spine: {bend: -4}
    head: {nod: -10}
    right: {at: front, move: {out: 13, up: 14, forward: 25}, palm: back up, shape: open}
    face: {raised_eyebrows: 0.5, eyeLookUp: 0.7}
  - time: 0.62
    ease: strike
    spine: {bend: 7}
    head: {nod: 13, turn: -5, tilt: -4}
    right: {at: eye, move: {up: 1}, fingers: up up in, elbow: down, shape: flat}
    face: {eyes_closed: 1, browDown: 0.6, mouthFrown: 0.5}
  - {time: 1.0, spine: {bend: 12}, head: {nod: 18}, shrug: -3, right: {shape: cup}}
  - {time: 2.0}
oscillate:
  - {from: 0.85, to: 2.1, rate: 1.1, head: {turn: 7}}
