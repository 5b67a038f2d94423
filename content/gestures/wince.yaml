label: Wince
hidden: true
layer: face
duration: 1.3
fade_in: 0.04
fade_out: 0.4
sustain: [0.72, 0.88]
keys:
  - {time: 0.08, ease: snap, face: {pain: 1, eyes_closed: 1}}
  - {time: 0.35}
  - {time: 0.7, face: {pain: 0.6}}
  - {time: 0.9}
