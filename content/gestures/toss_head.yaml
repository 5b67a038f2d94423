label: Toss head
keywords: [hmph]
layer: head
duration: 1.5
fade_in: 0.1
keys:
  - {time: 0.28, head: {nod: 12, turn: -12, tilt: -9}, spine: {bend: 5}, face: {eyeBlink: 0.5}}
  - time: 0.52
    head: {nod: -19, turn: 22, tilt: 12}
    spine: {bend: -9, twist: 8}
    face: {smirk: 0.6, raised_eyebrows: 0.4, eyeBlink: 0.7}
  - {time: 0.9, head: {nod: -9, turn: 11, tilt: 3}, spine: {bend: -4, twist: 3}, face: {smirk: 0.6}}
