description: An arm points the way.
extends: talk_offer
hidden: true
aim: right
step: none
keys:
  - time: 0
    right: {at: shoulder, move: {out: 2, down: 8, forward: 25}, palm: in, shape: hook}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {up: 1, forward: 56}, palm: down in, fingers: forward, shape: point}
    spine: {twist: 5}
    head: {turn: -12}
  - time: 0.95
    right: {move: {down: 1, forward: 54}}
    head: {turn: -8}
  - {time: 1.25}
