label: High five
description: Raise the right hands, and slap them together.
invitation: give you a high five
gap: 48
aside: -14
stoop: 0.25
lead:
  duration: 2.3
  markers: {slap: 0.95}
  keys:
    - time: 0.5
      spine: {bend: -5, twist: -12, lean: 4}
      crouch: 2
      right: {at: shoulder, move: {out: 15, up: 30, forward: 6}, palm: forward, elbow: out forward down, shape: open}
      face: {happy: 0.8, raised_eyebrows: 0.6}
    - {time: 0.72, spine: {twist: -16}, crouch: 4, right: {move: {out: 15, up: 32, forward: 0}}}
    - time: 0.95
      ease: strike
      spine: {bend: 5, twist: 10, lean: 6}
      crouch: 0
      right: {at: shoulder, move: {in: 5, up: 26, forward: 31}, palm: forward, elbow: down out, shape: flat}
      face: {grin: 1}
    - time: 1.45
      spine: {bend: 0, twist: 3, lean: 1}
      right: {at: shoulder, move: {out: 8, up: 6, forward: 22}, palm: in forward, elbow: down, shape: relaxed}
contacts:
  - {lead: right hand, partner: right hand, from: 0.95, to: 1.02, ease: 0.2, move: {up: 28}, palm: forward, fingers: up}
