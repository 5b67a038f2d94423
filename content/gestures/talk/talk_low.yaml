description: A hand turns out, and hardly rises.
extends: talk_offer
hidden: true
keys:
  - time: 0
    right: {at: shoulder, move: {in: 3, down: 26, forward: 29}, palm: in, shape: relaxed}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {out: 11, down: 36, forward: 30}, palm: up in, shape: open}
    head: {tilt: -5}
    shrug: 3
  - time: 0.95
    right: {move: {out: 10, down: 34, forward: 30}, shape: relaxed}
    shrug: 0
  - {time: 1.25}
