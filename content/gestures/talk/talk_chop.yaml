description: The edge of one hand comes down on the word.
extends: talk_offer
hidden: true
keys:
  - time: 0
    right: {at: shoulder, move: {in: 1, down: 11, forward: 29}, palm: in, shape: relaxed}
    spine: {bend: -1}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {in: 2, down: 28, forward: 36}, shape: flat}
    spine: {bend: 3, twist: 4}
  - time: 0.95
    right: {move: {in: 1, down: 25, forward: 35}}
    spine: {bend: 2}
  - {time: 1.25}
