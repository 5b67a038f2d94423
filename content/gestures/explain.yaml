label: Explain
keywords: [actually, basically]
layer: upper_body
duration: 3
sustain: [0.6, 2.3]
keys:
  - time: 0.4
    right: {at: shoulder, move: {in: 2, down: 14, forward: 27}, palm: in, shape: relaxed}
    left: {at: shoulder, move: {out: 1, down: 33, forward: 24}, palm: in, shape: relaxed}
    head: {nod: -3}
  - time: 0.6
    spine: {bend: 3, twist: 3}
    head: {nod: 3, tilt: -4}
    right: {move: {out: 9, down: 24, forward: 33}, palm: up in, shape: open}
    face: {raised_eyebrows: 0.4}
  - {time: 0.95, head: {nod: -2}, right: {move: {out: 6, down: 17, forward: 31}}, face: {}}
  - {time: 1.13, head: {nod: 3}, right: {move: {out: 11, down: 24, forward: 33}}}
  - time: 1.5
    spine: {bend: 0, twist: 0}
    head: {nod: -3, tilt: 2}
    hands: {move: {in: 4, down: 18, forward: 28}, palm: in, shape: relaxed}
  - time: 1.8
    head: {nod: 2, tilt: 5}
    shrug: 5
    hands: {move: {out: 15, down: 23, forward: 30}, palm: up up in, shape: open}
    face: {raised_eyebrows: 0.5}
  - time: 2.3
    spine: {bend: 3, twist: 3}
    head: {nod: 3, tilt: -4}
    shrug: 0
    right: {move: {out: 9, down: 24, forward: 33}, palm: up in}
    left: {move: {out: 1, down: 33, forward: 24}, palm: in, shape: relaxed}
    face: {raised_eyebrows: 0.3}
