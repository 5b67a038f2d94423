label: Tilt head
keywords: [huh, eh]
layer: head
duration: 2
sustain: [0.8, 1.3]
keys:
  - {time: 0.45, windup: 0.12, head: {tilt: 17, turn: -5, jut: 5}, spine: {lean: 5}, face: {curious: 0.8}}
  - {time: 1.35, head: {tilt: 19}}
