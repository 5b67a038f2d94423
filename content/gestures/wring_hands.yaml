label: Wring hands
hidden: true
layer: upper_body
duration: 3.2
sustain: [1.0, 2.4]
keys:
  - time: 0.6
    spine: {bend: 6}
    head: {nod: 4}
    shrug: 7
    hunch: 7
    right: {at: front, move: {down: 16, forward: 12, out: 1}, palm: in up, fingers: forward in, shape: grip}
    left: {at: front, move: {down: 13, forward: 13, out: 1}, palm: in down, fingers: forward in, shape: cup}
    face: {worried: 0.8}
  - {time: 2.55}
oscillate:
  - from: 0.5
    to: 2.7
    rate: 1.4
    right: {move: {up: 2}, wrist: {twist: -24}}
    left: {move: {down: 2}, wrist: {twist: 24}}
    spine: {lean: 1}
  - {from: 0.5, to: 2.7, rate: 1.4, phase: 0.25, right: {move: {forward: 1.5}}, left: {move: {back: 1.5}, shape: grip}}
