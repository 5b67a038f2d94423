description: A listener's brows go up.
hidden: true
layer: head
variants: {bored: listen_nod, angry: listen_frown}
keys:
  - {time: 0.28, head: {nod: -5, jut: -4}, face: {surprised: 0.55}}
  - {time: 1, head: {nod: -3, tilt: 3}, face: {raised_eyebrows: 0.6}}
