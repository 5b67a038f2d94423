description: A listener is glad to hear it.
hidden: true
layer: head
variants: {angry: listen_frown, disgusted: listen_frown, fear: listen_nod, bored: listen_nod}
keys:
  - {time: 0.3, head: {nod: -3, tilt: 4}, face: {smile: 0.6, browOuterUp: 0.25}}
  - {time: 0.6, head: {nod: 5}, face: {smile: 0.7}}
  - {time: 1.4, head: {nod: 0}, face: {smile: 0.5}}
