label: Shield face
hidden: true
layer: upper_body
duration: 2.2
fade_in: 0.08
sustain: [0.7, 1.4]
step: back
keys:
  - time: 0.36
    ease: snap
    spine: {bend: 5, twist: 12, lean: 5}
    head: {nod: 14, turn: 24, jut: -8}
    shrug: 16
    right: {at: shoulder, move: {in: 15, up: 25, forward: 25}, palm: forward, elbow: out down, shape: open}
    left: {at: shoulder, move: {in: 8, up: 9, forward: 27}, palm: forward, shape: open}
    face: {fear: 0.6, eyes_closed: 0.9, mouthStretch: 0.5}
  - {time: 1.45, spine: {bend: 8}}
oscillate:
  - {from: 0.35, to: 1.6, rate: 7, wave: noise, hands: {move: {up: 0.5}}}
