label: Pat on the shoulder
description: Lay a hand on the other's shoulder, and pat it.
invitation: pat you on the shoulder
gap: 26
aside: 8
stoop: 0.25
lead:
  duration: 3.2
  keys:
    - time: 0.65
      spine: {bend: 4, twist: 8}
      head: {tilt: -6}
      right: {at: shoulder, move: {out: 3, up: 8, forward: 42}, palm: down, elbow: down out, shape: relaxed}
      face: {smile: 0.6, browInnerUp: 0.4}
    - {time: 1.5, head: {nod: 6}}
    - {time: 2.3, head: {nod: 0}}
partner:
  duration: 3.2
  keys:
    - {time: 0.6, head: {nod: 3}, face: {smile: 0.2}}
    - {time: 1.2, spine: {lean: 2}, head: {nod: 8, turn: 10}, left: {shrug: -3}, face: {content: 0.7}}
    - {time: 2.4, spine: {lean: 0}, head: {nod: 0, turn: 0}, left: {shrug: 0}, face: {smile: 0.7}}
contacts:
  - {lead: right hand, partner: left shoulder, from: 0.85, to: 2.3, bounce: 5, rate: 2.4}
