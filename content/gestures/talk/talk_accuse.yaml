description: A finger stabs at whoever is addressed.
extends: talk_offer
hidden: true
aim: right
step: none
keys:
  - time: 0
    right: {at: shoulder, move: {out: 1, down: 2, forward: 25}, palm: in forward, shape: point}
    spine: {twist: -3}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {in: 2, down: 8, forward: 49}, palm: down in, fingers: forward}
    spine: {bend: 6, twist: 9}
    head: {turn: -8, jut: 6}
  - time: 0.95
    right: {move: {in: 2, down: 8, forward: 45}}
    spine: {bend: 4, twist: 7}
  - {time: 1.25}
