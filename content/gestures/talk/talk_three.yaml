description: Shows three on the fingers.
extends: talk_offer
hidden: true
keys:
  - time: 0
    right: {at: shoulder, move: {out: 4, down: 4, forward: 26}, palm: in forward, fingers: up, shape: peace}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {out: 7, down: 7, forward: 35}, palm: forward forward in, fingers: up up forward, shape: three}
    spine: {bend: 2}
  - time: 0.95
    right: {move: {out: 7, down: 6, forward: 33}}
    spine: {bend: 1}
  - {time: 1.25}
