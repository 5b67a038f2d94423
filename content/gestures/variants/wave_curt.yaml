description: A hand raised once, and dropped.
hidden: true
layer: upper_body
duration: 1.9
sustain: [0.7, 1.1]
keys:
  - time: 0.5
    spine: {twist: 4}
    head: {nod: -6, turn: 4}
    right: {at: shoulder, move: {out: 14, up: 9, forward: 26}, palm: forward, elbow: down, shape: flat}
    face: {mouthPress: 0.5}
  - {time: 0.7, head: {nod: 2}, right: {move: {out: 21, up: 8, forward: 28}}}
  - {time: 1.15, right: {move: {out: 22, up: 5, forward: 27}, shape: relaxed}}
