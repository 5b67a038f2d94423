label: Hug
description: Open the arms, and hold each other for a moment.
invitation: hug you
gap: 3
aside: 12
stoop: 0.7
gaze: posed
lead:
  duration: 4.6
  keys:
    - time: 0.45
      spine: {bend: -3}
      head: {tilt: -5}
      hands: {at: shoulder, move: {out: 34, down: 10, forward: 28}, palm: in forward, elbow: down out, shape: open}
      face: {happy: 0.8, raised_eyebrows: 0.4}
    - time: 1.15
      spine: {bend: 7, lean: -8}
      head: {nod: 2, turn: -14, tilt: -3, jut: 4}
      shrug: 5
      hunch: 9
      right: {at: shoulder, move: {up: 4, forward: 44, out: 2}, palm: in back, elbow: out out up, shape: flat}
      left: {at: shoulder, move: {down: 20, forward: 40, out: 2}, palm: in back, elbow: out out down, shape: flat}
      face: {content: 0.8, smile: 0.5}
    - {time: 1.7, spine: {bend: 9}, head: {nod: 7, tilt: 3}, shrug: 9, hunch: 12, face: {smile: 0.8, eyes_closed: 1}}
    - {time: 3.1, spine: {bend: 7}, head: {nod: 4, tilt: 0}, shrug: 4, hunch: 9}
    - time: 3.85
      spine: {bend: -5, lean: 0}
      head: {nod: 0, turn: 0, jut: 0}
      shrug: 0
      hunch: 0
      hands: {at: shoulder, move: {out: 22, down: 28, forward: 22}, palm: in, elbow: down out, shape: relaxed}
      face: {happy: 0.7}
path:
  - {time: 3.5}
  - {time: 4.1, apart: 38}
contacts:
  - {lead: right hand, partner: left shoulder blade, from: 1.25, to: 3.15, ease: 0.6}
  - {lead: left hand, partner: right lower back, from: 1.15, to: 3.25, ease: 0.6}
  - {lead: left shoulder blade, partner: right hand, from: 1.4, to: 3.2, ease: 0.6}
  - {lead: right lower back, partner: left hand, from: 1.3, to: 3.1, ease: 0.6}
