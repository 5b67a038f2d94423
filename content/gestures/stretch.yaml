label: Stretch
keywords: [stretch]
layer: upper_body
duration: 4
sustain: [1.5, 2.4]
keys:
  - time: 0.6
    spine: {bend: 7}
    head: {nod: 9}
    shrug: 7
    hands: {at: shoulder, move: {out: 3, up: 6, forward: 16}, palm: in forward, shape: fist}
    face: {eyes_closed: 0.7}
  - time: 1.4
    spine: {bend: -15}
    head: {nod: -11}
    shrug: 10
    hands: {at: shoulder, move: {out: 9, up: 66, back: 6}, palm: forward, shape: fist}
    face: {yawn: 0.6, eyes_closed: 1}
  - {time: 2.45, spine: {bend: -18}}
  - time: 3.1
    spine: {bend: -5}
    head: {nod: -3}
    shrug: 0
    hands: {at: shoulder, move: {out: 57, down: 3, back: 3}, palm: forward down, shape: open}
    face: {smile: 0.4, eyeBlink: 0.5}
oscillate:
  - {from: 1.2, to: 2.7, rate: 1.1, spine: {lean: 5}}
