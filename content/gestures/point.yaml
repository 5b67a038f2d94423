label: Point
keywords: [behold]
layer: upper_body
aim: right
duration: 2.1
sustain: [1.0, 1.4]
keys:
  - time: 0.3
    spine: {twist: -5}
    head: {turn: 4}
    right: {at: shoulder, move: {out: 4, up: 3, forward: 22}, palm: in forward, shape: hook}
  - time: 0.56
    spine: {twist: 11, bend: 3}
    head: {turn: -11, nod: -3, jut: 4}
    right: {at: shoulder, move: {up: 3, forward: 59}, palm: down in, fingers: forward, shape: point}
    face: {raised_eyebrows: 0.5}
  - {time: 1.45}
