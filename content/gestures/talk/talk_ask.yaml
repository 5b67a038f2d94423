description: The palms turn up and wait for an answer.
extends: talk_offer
hidden: true
keys:
  - time: 0
    hands: {at: shoulder, move: {in: 2, down: 30, forward: 29}, palm: in, shape: relaxed}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    hands: {palm: up up in, elbow: down down out, shape: open}
    right: {move: {out: 19, down: 22, forward: 31}}
    left: {move: {out: 16, down: 25, forward: 30}}
    shrug: 10
    head: {tilt: 9, jut: 3}
    face: {raised_eyebrows: 0.6}
  - time: 0.95
    shrug: 7
    head: {tilt: 10}
  - {time: 1.25}
