description: A ripple of the fingers, over a raised shoulder.
hidden: true
layer: upper_body
duration: 2.6
sustain: [0.85, 1.45]
keys:
  - time: 0.55
    spine: {twist: 9, lean: -3}
    head: {tilt: -12, nod: 5, turn: -6}
    right: {at: shoulder, move: {out: 14, up: 13, forward: 20}, palm: forward, elbow: down, shape: open, shrug: 10}
    face: {smile: 0.5, browOuterUp: 0.4}
  - {time: 0.85, right: {shape: cup, wrist: {flex: 14}}}
  - {time: 1.15, right: {shape: open, wrist: {flex: -6}}}
  - {time: 1.45, right: {shape: cup, wrist: {flex: 14}}}
  - {time: 1.8, right: {shape: open, wrist: {flex: -4}}}
