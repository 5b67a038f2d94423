label: Punch right
layer: upper_body
aim: right
duration: 1
fade_in: 0.07
fade_out: 0.25
looseness: 0.3
markers: {hit: 0.36}
keys:
  - time: 0.19
    pose: guard
    spine: {twist: -20}
    head: {turn: 18}
    right: {at: shoulder, move: {out: 2, down: 1, forward: 16}, palm: in, elbow: down}
    face: {glare: 1}
  - time: 0.33
    ease: strike
    spine: {twist: 36, bend: 11, lean: 3}
    head: {turn: -33, nod: -3}
    right: {at: shoulder, move: {in: 12, up: 3, forward: 63}, palm: down, fingers: forward, hunch: 10}
    left: {at: shoulder, move: {in: 1, up: 4, forward: 21}, palm: in, elbow: down}
    face: {angry: 0.8, snarl: 0.7}
  - {time: 0.42, spine: {twist: 39}}
  - {time: 0.62, reset: true, pose: guard, spine: {twist: 4}, head: {turn: -4}, face: {glare: 0.9}}
