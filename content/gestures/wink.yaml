label: Wink
keywords: [wink]
layer: head
duration: 1.2
fade_in: 0.1
fade_out: 0.25
sustain: [0.4, 0.6]
keys:
  - {time: 0.18, head: {nod: -4, tilt: -2}, face: {smile: 0.4, raised_eyebrows: 0.3}}
  - {time: 0.38, head: {nod: 6, tilt: 9, turn: -6, jut: 4}, face: {wink: 1}}
  - {time: 0.66}
  - {time: 0.84, head: {nod: 1, tilt: 5}, face: {smirk: 0.6}}
