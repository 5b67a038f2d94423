label: Thumbs up
keywords: [great, nice, cool, awesome]
layer: upper_body
duration: 2
sustain: [0.95, 1.3]
keys:
  - time: 0.32
    spine: {twist: -5, bend: -2}
    head: {nod: -4, turn: 4}
    right: {at: shoulder, move: {out: 6, up: 1, forward: 20}, palm: in, shape: fist}
    face: {smile: 0.5}
  - time: 0.56
    spine: {twist: 6, bend: 2}
    head: {nod: 4, tilt: -7, turn: -6}
    right: {at: shoulder, move: {out: 6, down: 7, forward: 41}, palm: in, fingers: forward forward in, shape: thumbs up}
    face: {grin: 0.8}
  - {time: 1.35, head: {nod: 1}}
