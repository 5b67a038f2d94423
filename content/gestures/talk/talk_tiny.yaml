description: A finger and thumb close on how little it is.
extends: talk_offer
hidden: true
keys:
  - time: 0
    right: {at: shoulder, move: {out: 4, down: 17, forward: 30}, palm: in, shape: relaxed}
  - {time: 0.38}
  - time: 0.62
    ease: stop
    right: {move: {in: 1, down: 10, forward: 33}, palm: in, fingers: up forward, shape: pinch}
    spine: {bend: 4}
    head: {jut: 5, tilt: -6}
    hunch: 5
    face: {eyeSquint: 0.6}
  - time: 0.95
    right: {move: {in: 1, down: 11, forward: 32}}
  - {time: 1.25}
