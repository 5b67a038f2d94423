label: Shake fist
keywords: [grr, curses]
layer: upper_body
duration: 2.2
sustain: [0.8, 1.4]
keys:
  - time: 0.53
    spine: {bend: 6, twist: 10}
    head: {nod: -5, turn: -10, jut: 9}
    right: {at: shoulder, move: {out: 7, up: 19, forward: 29}, palm: back in, shape: fist}
    left: {at: rest, arm: {swing: -10, out: 5, bend: 18}, shape: fist}
    face: {angry: 0.8, snarl: 0.5}
  - {time: 1.6}
oscillate:
  - {from: 0.52, to: 1.7, rate: 5, right: {arm: {bend: 11, swing: 2}}, spine: {bend: -0.7}}
