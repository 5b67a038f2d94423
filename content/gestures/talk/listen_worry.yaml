description: A listener is sorry to hear it.
hidden: true
layer: head
keys:
  - {time: 0.5, head: {tilt: 8, nod: 3, jut: 3}, face: {worried: 0.6}}
  - {time: 0.9, head: {nod: 7}}
  - {time: 1.7, head: {nod: 3}}
