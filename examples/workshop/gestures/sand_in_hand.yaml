description: Rub the tool in the right hand along a board held in the left.
hidden: true
layer: upper_body
duration: 3.6
looseness: 0.4
keys:
  - time: 0.6
    spine: {bend: 8}
    head: {nod: 24}
    left: {at: shoulder, move: {out: 2, down: 33, forward: 33}, palm: in, fingers: forward, shape: grip}
    right: {at: shoulder, move: {in: 9, down: 15, forward: 33}, palm: in, fingers: forward, elbow: out down, shape: grip}
    face: {mouthPress: 0.6, browDown: 0.4}
  - {time: 3.0}
oscillate:
  - {from: 0.6, to: 3.0, rate: 2.5, spine: {twist: 3}, right: {arm: {roll: 11}}}
