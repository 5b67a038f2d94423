label: Jab a finger
layer: upper_body
aim: right
looseness: 0.5
duration: 2.1
sustain: [0.6, 1.33]
keys:
  - time: 0.36
    spine: {twist: -5, bend: -2}
    head: {turn: 5}
    right: {at: shoulder, move: {out: 2, up: 8, forward: 22}, palm: in forward, shape: point}
    face: {glare: 0.8}
  - time: 0.56
    ease: strike
    spine: {twist: 12, bend: 9}
    head: {turn: -12, nod: -5, jut: 9}
    right: {at: shoulder, move: {in: 3, down: 1, forward: 50}, palm: down in, fingers: forward}
    face: {angry: 1}
  - {time: 1.5}
oscillate:
  - from: 0.6
    to: 1.35
    rate: 2.7
    wave: bounce
    spine: {bend: -3, twist: -4}
    head: {nod: -2, turn: 4}
    right: {move: {back: 13, up: 5}, wrist: {tilt: 10, flex: -12}}
