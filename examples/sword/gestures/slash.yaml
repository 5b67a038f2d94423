label: Sword slash
layer: upper_body
duration: 0.95
fade_in: 0.08
fade_out: 0.25
looseness: 0.3
markers: {hit: 0.4}
keys:
  - time: 0.24
    spine: {twist: -28, bend: -4}
    head: {turn: 24}
    right: {at: shoulder, move: {out: 18, up: 30, forward: 6}, palm: in, fingers: up, shape: grip}
    face: {glare: 1}
  - time: 0.4
    ease: strike
    spine: {twist: 12, bend: 8}
    head: {turn: -10}
    right: {at: shoulder, move: {in: 4, down: 8, forward: 54}, palm: in, fingers: forward, shape: grip}
    face: {angry: 0.8, snarl: 0.7}
  - time: 0.56
    spine: {twist: 32, bend: 13}
    head: {turn: -28}
    right: {at: shoulder, move: {in: 24, down: 40, forward: 32}, palm: in, fingers: down, shape: grip}
