label: Nod
keywords: ["yes", yeah, yep, ok, okay, sure, agreed]
variants: {angry: nod_curt, disgusted: nod_curt, sad: nod_curt}
layer: head
duration: 1.3
fade_in: 0.08
sustain: [0.3, 0.73]
keys:
  - {time: 0.12, head: {nod: -5}, face: {raised_eyebrows: 0.25}}
  - {time: 0.3, head: {nod: 16, jut: 3}, spine: {bend: 4}, face: {smile: 0.25}}
  - {time: 0.52, head: {nod: -2, jut: 0}, spine: {bend: 1}}
  - {time: 0.73, head: {nod: 13, jut: 2}, spine: {bend: 3}}
