label: Flinch
hidden: true
layer: upper_body
duration: 1.4
fade_in: 0.05
step: back
keys:
  - time: 0.23
    ease: snap
    spine: {bend: 9, twist: 14, lean: 7}
    head: {nod: 10, turn: 18, jut: -9}
    shrug: 22
    right: {at: shoulder, move: {in: 5, up: 9, forward: 23}, palm: forward, shape: claw}
    left: {at: shoulder, move: {in: 7, down: 3, forward: 16}, palm: in, shape: fist}
    face: {pain: 0.7, eyes_closed: 1}
  - {time: 0.5, shrug: 19}
  - time: 0.85
    spine: {bend: 5, twist: 7, lean: 3}
    head: {nod: 3, turn: -5}
    shrug: 11
    right: {move: {in: 2, down: 10, forward: 25}, palm: forward down}
    left: {move: {in: 4, down: 16, forward: 20}}
    face: {fear: 0.8}
