description: One hand turns over and offers the point.
hidden: true
layer: upper_body
looseness: 0.7
fade_in: 0.44  # the preparation, from wherever the hand was
fade_out: 0.75  # the way back to rest
markers: {stroke: 0.6}
sustain: [1, 1.2]
duration: 2
keys:
  - time: 0
    right: {at: shoulder, move: {in: 3, down: 19, forward: 29}, palm: in, shape: relaxed}
    spine: {bend: -1}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {out: 9, down: 30, forward: 35}, palm: up up in, shape: open}
    spine: {bend: 2, twist: 3}
    head: {tilt: -3}
  - time: 0.95
    right: {move: {out: 9, down: 27, forward: 34}, palm: up in, shape: relaxed}
  - {time: 1.25}
