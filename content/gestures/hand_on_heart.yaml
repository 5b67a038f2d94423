label: Hand on heart
keywords: [thanks, thank, grateful, love]
layer: upper_body
duration: 2.6
sustain: [1.2, 1.8]
keys:
  - time: 0.6
    pose: hand_on_chest
    spine: {bend: -5}
    head: {nod: -3, tilt: 5}
    shrug: 5
    face: {smile: 0.6, browInnerUp: 0.6}
  - {time: 1.15, spine: {bend: 7}, head: {nod: 8, tilt: 10}, shrug: 0, face: {smile: 0.7, browInnerUp: 0.5, eyeBlink: 0.6}}
  - {time: 1.85}
