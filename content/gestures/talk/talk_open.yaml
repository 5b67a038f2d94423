description: Both hands part and turn up.
extends: talk_offer
hidden: true
keys:
  - time: 0
    hands: {at: shoulder, move: {in: 3, down: 22, forward: 30}, palm: in, shape: relaxed}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    hands: {palm: up in, shape: open}
    right: {move: {out: 13, down: 29, forward: 33}}
    left: {move: {out: 9, down: 33, forward: 31}}
    shrug: 3
    head: {tilt: 4}
  - time: 0.95
    hands: {shape: relaxed}
    right: {move: {out: 12, down: 27, forward: 32}}
    left: {move: {out: 8, down: 31, forward: 30}}
    shrug: 1
  - {time: 1.25}
