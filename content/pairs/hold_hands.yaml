label: Walk hand in hand
description: Go side by side, hand in hand, wherever the lead goes.
invitation: walk hand in hand with you
facing: same way
gap: 17
gaze: free
follow: true
lead:
  layer: right_arm
  duration: 2.4
  sustain: [1.2, 1.8]
  keys:
    - time: 0.6
      right: {at: shoulder, move: {out: 14, down: 52, forward: 6}, palm: back, elbow: back, shape: cup}
      face: {smile: 0.5}
    - {time: 1.8}
partner:
  layer: left_arm
  duration: 2.4
  sustain: [1.2, 1.8]
  keys:
    - time: 0.6
      left: {at: shoulder, move: {out: 14, down: 52, forward: 6}, palm: forward, elbow: back, shape: cup}
      face: {smile: 0.5}
    - {time: 1.8}
contacts:
  - {lead: right hand, partner: left hand, from: 0.8, move: {down: 53, forward: 4}, palm: back back in}
