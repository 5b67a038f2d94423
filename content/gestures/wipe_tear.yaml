label: Wipe a tear
hidden: true
layer: upper_body
duration: 2.6
keys:
  - time: 0.7
    spine: {bend: 6}
    head: {nod: 9, tilt: -6, turn: -5}
    right: {at: eye, with: knuckles, move: {down: 2.5}, palm: in down, elbow: down, shape: ponder}
    face: {sad: 0.8, eyeBlinkRight: 0.9, eyeBlinkLeft: 0.4}
  - {time: 0.9}
  - time: 1.4
    head: {turn: 7, tilt: -2}
    right: {at: cheek, with: knuckles, move: {up: 2}, palm: forward in, elbow: down}
  - time: 1.8
    spine: {bend: 0}
    head: {nod: 0, turn: 2}
    shrug: 7
    right: {at: shoulder, move: {forward: 22, down: 6}, palm: in down, shape: relaxed}
    face: {sad: 0.7, noseSneer: 0.4}
