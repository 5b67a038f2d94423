label: Rub neck
keywords: [awkward, oops, um]
layer: upper_body
duration: 3.1
sustain: [1.1, 2.1]
keys:
  - time: 0.75
    spine: {bend: 5, lean: 2}
    head: {nod: 13, tilt: 8, turn: 10}
    right: {at: nape, with: fingers, move: {out: 1.5, down: 2, back: 1}, elbow: forward out down, shape: relaxed}
    face: {shy: 0.7}
  - {time: 2.25, head: {turn: 4}}
oscillate:
  - {from: 0.75, to: 2.35, rate: 2, right: {move: {out: 0.8, up: 1}}, head: {nod: 1.5}}
