description: The fingers come in to the speaker's own chest.
extends: talk_offer
hidden: true
keys:
  - time: 0
    right: {at: shoulder, move: {in: 5, down: 17, forward: 28}, palm: in back, shape: relaxed}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {at: chest, move: {down: 3}, with: fingers, elbow: down, shape: relaxed}
    spine: {bend: -2}
    head: {tilt: -3}
  - time: 0.95
    right: {move: {down: 5, forward: 4}}
    spine: {bend: -1}
  - {time: 1.25}
