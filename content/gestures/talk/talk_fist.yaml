description: A fist hammers the word home.
extends: talk_offer
hidden: true
keys:
  - time: 0
    right: {at: shoulder, move: {out: 3, down: 2, forward: 27}, palm: in, shape: fist}
    spine: {bend: -2, twist: -3}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {in: 1, down: 26, forward: 35}}
    spine: {bend: 5, twist: 6}
    head: {jut: 5}
  - time: 0.95
    right: {move: {down: 22, forward: 34}}
    spine: {bend: 3, twist: 4}
  - {time: 1.25}
