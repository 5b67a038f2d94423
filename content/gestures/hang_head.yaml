label: Hang head
keywords: [sorry, ashamed]
layer: upper_body
duration: 3.2
sustain: [1.4, 2.3]
keys:
  - time: 1.1
    windup: 0.14
    spine: {bend: 14}
    head: {nod: 30, jut: 8}
    shrug: -6
    hunch: 11
    face: {sad: 0.8, eyeBlink: 0.6}
  - {time: 2.35}
oscillate:
  - {from: 1.1, to: 2.5, rate: 1.1, head: {turn: 5}}
