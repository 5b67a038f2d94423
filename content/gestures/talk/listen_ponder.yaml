description: A listener weighs a question.
hidden: true
layer: head
keys:
  - {time: 0.45, head: {tilt: 8, nod: -3, turn: 4}, face: {thinking: 0.6}}
  - {time: 1.3, head: {tilt: 10}}
