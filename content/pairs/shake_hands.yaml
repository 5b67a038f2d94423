label: Handshake
description: Take each other's right hand, and shake it.
invitation: shake your hand
gap: 52
stoop: 0.3
lead:
  duration: 3.1
  keys:
    - time: 0.6
      spine: {bend: 6, twist: 9}
      right: {at: shoulder, move: {in: 10, down: 30, forward: 33}, palm: in, elbow: down, shape: flat}
      face: {smile: 0.7, raised_eyebrows: 0.3}
    - {time: 0.78}
    - {time: 1.0, head: {nod: 7}, right: {shape: cup}, face: {smile: 0.8}}
    - {time: 2.0, head: {nod: 0}}
    - {time: 2.25, spine: {bend: 3}, right: {shape: flat}}
contacts:
  - {lead: right hand, partner: right hand, from: 0.8, to: 2.15, move: {down: 29}, fingers: forward forward down, bounce: 4}
