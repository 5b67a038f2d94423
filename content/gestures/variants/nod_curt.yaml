description: One short nod, with no smile.
hidden: true
layer: head
duration: 1.1
fade_in: 0.08
sustain: [0.12, 0.62]
keys:
  - {time: 0.12, head: {nod: -4}}
  - {time: 0.3, head: {nod: 15, jut: 3}, spine: {bend: 3}, face: {mouthPress: 0.5}}
  - {time: 0.62, head: {nod: -2, jut: 0}, spine: {bend: 0}}
