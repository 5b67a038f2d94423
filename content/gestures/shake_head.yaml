label: Shake head
keywords: ["no", nope, nah, never]
layer: head
duration: 1.6
fade_in: 0.08
sustain: [0.4, 0.9]
keys:
  - {time: 0.3, head: {nod: 5, jut: -4}, face: {mouthPress: 0.5, browDown: 0.3, mouthFrown: 0.25}}
  - {time: 1.1}
oscillate:
  - {from: 0.03, to: 1.35, rate: 2, decay: 0.3, head: {turn: 23, tilt: -2}, spine: {twist: 3}}
