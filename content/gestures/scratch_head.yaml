label: Scratch head
keywords: [confused, puzzled]
layer: upper_body
duration: 2.9
sustain: [1.0, 2.0]
keys:
  - time: 0.7
    spine: {lean: 3}
    head: {nod: 6, tilt: -11, turn: 7}
    right: {at: ear, with: tip, move: {up: 8, in: 1}, palm: in down, elbow: out forward, shape: claw}
    face: {thinking: 0.7, browInnerUp: 0.4}
  - {time: 2.1, head: {turn: 11}}
oscillate:
  - {from: 0.7, to: 2.2, rate: 5, right: {move: {up: 1}, wrist: {flex: 5}, shape: cup}}
