description: The hands fly apart to show how large it is.
extends: talk_offer
hidden: true
keys:
  - time: 0
    hands: {at: shoulder, move: {in: 3, down: 15, forward: 30}, palm: in, shape: cup}
    spine: {bend: 2}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    hands: {move: {out: 34, down: 2, forward: 30}, palm: in forward, shape: open}
    spine: {bend: -4}
    shrug: 5
    face: {raised_eyebrows: 0.7}
  - time: 0.95
    hands: {move: {out: 31, down: 5, forward: 30}}
    spine: {bend: -3}
    face: {raised_eyebrows: 0.4}
  - {time: 1.25}
