description: Flat hands sweep it away, and the head shakes.
extends: talk_offer
hidden: true
keys:
  - time: 0
    hands: {at: shoulder, move: {in: 4, down: 21, forward: 30}, palm: down, shape: flat}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    hands: {palm: down down forward, shape: open}
    right: {move: {out: 24, down: 28, forward: 30}}
    left: {move: {out: 18, down: 31, forward: 29}}
    spine: {bend: -2}
    face: {browDown: 0.3}
  - time: 0.95
    hands: {shape: relaxed}
    right: {move: {out: 22, down: 29, forward: 29}}
    left: {move: {out: 16, down: 32, forward: 28}}
    face: {}
  - {time: 1.25}
oscillate:
  - {from: 0.25, to: 1, rate: 2.6, head: {turn: 9}}
