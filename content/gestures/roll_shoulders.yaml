label: Roll shoulders
hidden: true
layer: upper_body
duration: 2.7
sustain: [0.8, 1.7]
keys:
  - {time: 0.5, shrug: 7, spine: {bend: -2}, face: {eyeBlink: 0.4}}
  - {time: 2.0, shrug: 6, spine: {bend: -4}}
oscillate:
  - {from: 0.05, to: 2.3, rate: 1.1, hunch: 18, spine: {bend: 3.5}, head: {nod: 2}}
  - {from: 0.05, to: 2.3, rate: 1.1, phase: -0.25, shrug: 13}
  - {from: 0.4, to: 2.4, rate: 1.1, head: {tilt: 5}}
