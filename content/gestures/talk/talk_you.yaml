description: An open hand goes out to whoever is addressed.
extends: talk_offer
hidden: true
aim: right
step: none
keys:
  - time: 0
    right: {at: shoulder, move: {in: 2, down: 18, forward: 27}, palm: in, shape: relaxed}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {in: 1, down: 21, forward: 45}, palm: up in, fingers: forward, shape: flat}
    spine: {bend: 3, twist: 6}
    head: {turn: -5, jut: 3}
  - time: 0.95
    right: {move: {in: 1, down: 22, forward: 42}, shape: relaxed}
    spine: {bend: 2, twist: 5}
  - {time: 1.25}
