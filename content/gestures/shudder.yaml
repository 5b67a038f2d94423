label: Shudder
keywords: [eww, ew, creepy]
layer: upper_body
duration: 1.7
keys:
  - time: 0.35
    spine: {bend: 6}
    head: {nod: 5, tilt: 7, jut: -8}
    shrug: 21
    hands: {at: shoulder, move: {out: 6, down: 17, forward: 21}, palm: down, elbow: down, shape: claw}
    face: {disgusted: 0.9, eyes_closed: 0.8, mouthStretch: 0.5}
  - {time: 1.05, shrug: 9, head: {tilt: 2}, hands: {move: {out: 8, down: 28, forward: 22}}, face: {disgusted: 0.7}}
oscillate:
  - {from: 0.25, to: 1.3, rate: 6.5, decay: 0.7, spine: {twist: 6}, head: {turn: -9}, hands: {wrist: {twist: 14}}}
