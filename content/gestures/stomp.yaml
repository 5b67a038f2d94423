label: Stomp
keywords: [argh, unfair]
duration: 1.7
looseness: 0.8
markers: {stomp: 0.7}
keys:
  - time: 0.2
    hips: {move: {left: 5}}
    crouch: 2
    hands: {at: rest, arm: {bend: 25}, shape: fist}
    face: {angry: 0.6}
  - time: 0.53
    crouch: 0
    hips: {bend: -4, lean: 3, move: {left: 8}}
    spine: {bend: 0}
    head: {nod: -5}
    shrug: 14
    right_foot: {move: {up: 34, forward: 17}, heel: -5}
    hands: {arm: {swing: 5, out: 14, bend: 85}}
  - time: 0.7
    ease: strike
    crouch: 6
    hips: {bend: 7, lean: 0, move: {right: 1}}
    spine: {bend: 10}
    head: {nod: 2, jut: 8}
    shrug: 3
    right_foot: {move: {up: 0}, heel: 0}
    hands: {arm: {swing: -10, out: 10, bend: -3}, wrist: {flex: -20}}
    face: {angry: 1, snarl: 0.5}
  - {time: 1.1, crouch: 3, spine: {bend: 7}, shrug: 7, face: {angry: 0.9}}
