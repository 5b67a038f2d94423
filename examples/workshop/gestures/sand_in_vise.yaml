description: Rub the tool in the right hand along the top of a board at bench height.
hidden: true
layer: upper_body
duration: 3.6
looseness: 0.4
keys:
  - time: 0.6
    spine: {bend: 10}
    head: {nod: 22}
    right: {at: shoulder, move: {in: 12, down: 10, forward: 38}, palm: in, fingers: forward, elbow: out down, shape: grip}
    face: {mouthPress: 0.6, browDown: 0.4}
  - {time: 3.0}
oscillate:
  - {from: 0.6, to: 3.0, rate: 2.2, spine: {twist: 6}, right: {arm: {roll: 10}}}
