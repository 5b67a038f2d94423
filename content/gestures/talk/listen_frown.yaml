description: A listener draws back and frowns.
hidden: true
layer: head
keys:
  - {time: 0.35, head: {nod: 4, jut: -6, turn: 4}, face: {browDown: 0.55, mouthPress: 0.4}}
  - {time: 1.2}
