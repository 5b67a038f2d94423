label: Double take
keywords: [seriously]
layer: upper_body
duration: 2.5
keys:
  - {time: 0.35, head: {turn: 5, nod: 1}}
  - {time: 0.8, head: {turn: 38, nod: 4}, spine: {twist: 8}, face: {bored: 0.4}}
  - {time: 1.05, head: {turn: 41}, face: {browDown: 0.5, eyeBlink: 0.4}}
  - time: 1.25
    ease: snap
    spine: {twist: -2, bend: -8}
    head: {turn: -3, nod: 3, jut: -9}
    shrug: 12
    face: {surprised: 1}
  - {time: 1.5}
  - {time: 1.85, spine: {twist: 0, bend: 7}, head: {turn: 0, nod: -6, jut: 12}, shrug: 4}
