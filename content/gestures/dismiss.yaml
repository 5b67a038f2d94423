label: Dismiss
keywords: [whatever, meh, shoo]
layer: upper_body
duration: 1.8
keys:
  - time: 0.45
    spine: {twist: 4}
    head: {nod: 3}
    right: {at: front, move: {out: 4, up: 1, forward: 19}, palm: back down, fingers: in down, shape: relaxed}
    face: {bored: 0.6}
  - time: 0.72
    spine: {twist: 7, lean: 4, bend: -4}
    head: {turn: 24, nod: -7, tilt: 4}
    right: {at: shoulder, move: {out: 24, up: 3, forward: 28}, palm: forward down, fingers: up out, shape: open}
    face: {contempt: 0.9, eyeBlink: 0.6}
  - {time: 1.1, right: {move: {out: 26, down: 6, forward: 25}, palm: down, fingers: out forward, shape: relaxed}}
