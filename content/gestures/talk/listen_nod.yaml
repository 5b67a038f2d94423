description: A listener's small nod.
hidden: true
layer: head
fade_in: 0.1
keys:
  - {time: 0.15, head: {nod: -2}, face: {mouthPress: 0.25}}
  - {time: 0.36, head: {nod: 9, tilt: 2}, face: {mouthPress: 0.3, browInnerUp: 0.2}}
  - {time: 0.6, head: {nod: 0}}
  - {time: 0.8, head: {nod: 5}}
