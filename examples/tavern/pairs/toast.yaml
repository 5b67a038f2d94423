description: Two tankards meet, and both drink.
invitation: drink a toast with you
gap: 60
gaze: posed
lead:
  duration: 3.6
  prop: ale
  keys:
    - {time: 0.7, right: {at: shoulder, move: {down: 5, forward: 30, in: 8}, palm: in, fingers: forward, shape: grip}, face: {grin: 0.8}}
    - {time: 1.2, ease: stop, right: {move: {forward: 40, in: 12}}}
    - time: 2.1
      head: {nod: -16}
      right: {at: mouth, move: {forward: 10, down: 3, out: 4}, palm: in, fingers: up forward in, elbow: down out}
      face: {mouthPucker: 0.5, eyes_closed: 0.8}
    - {time: 2.9}
