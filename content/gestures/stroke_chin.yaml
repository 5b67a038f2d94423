label: Stroke chin
keywords: [hmm, hmmm]
layer: upper_body
duration: 3.5
sustain: [1.1, 2.5]
keys:
  - time: 0.75
    pose: thinking
    head: {nod: -5, turn: 8}
    face: {thinking: 0.9}
  - {time: 2.65, head: {turn: 3, tilt: -10}}
oscillate:
  - {from: 0.8, to: 2.75, rate: 1.4, wave: pulse, right: {move: {down: 2, forward: 1}, shape: pinch}, head: {nod: 2}}
