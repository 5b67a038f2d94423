label: Tuck hair
hidden: true
layer: upper_body
duration: 2.6
keys:
  - time: 0.65
    head: {nod: 9, tilt: -8, turn: 6}
    right: {at: temple, with: tip, move: {out: 2, back: 2}, palm: in, elbow: down, shape: relaxed}
    face: {shy: 0.6, eyeLookDown: 0.4}
  - time: 1.15
    head: {tilt: -4, turn: 11}
    right: {at: ear, with: tip, move: {back: 3, up: 1}, palm: in, elbow: down forward, shape: cup}
  - time: 1.65
    head: {nod: 4, tilt: 8, turn: 3}
    right: {at: neck, with: tip, move: {out: 2, forward: 1}, palm: in back, elbow: down, shape: relaxed}
    face: {smile: 0.6}
