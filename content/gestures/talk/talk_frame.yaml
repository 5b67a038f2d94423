description: Both hands set the thing down in front, like a box.
extends: talk_offer
hidden: true
keys:
  - time: 0
    hands: {at: shoulder, move: {in: 1, down: 17, forward: 29}, palm: in, shape: relaxed}
    spine: {bend: -1}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    hands: {shape: open}
    right: {move: {out: 1, down: 30, forward: 35}}
    left: {move: {down: 32, forward: 33}}
    spine: {bend: 3}
  - time: 0.95
    hands: {shape: cup}
    right: {move: {out: 1, down: 27, forward: 34}}
    left: {move: {down: 30, forward: 32}}
    spine: {bend: 2}
  - {time: 1.25}
