label: Fist pump
keywords: [yess, gotcha]
duration: 1.9
sustain: [0.67, 1.1]
keys:
  - time: 0.4
    spine: {bend: -6, lean: 4}
    head: {nod: -6}
    right: {at: shoulder, move: {out: 4, up: 24, forward: 30}, palm: in back, shape: fist}
    left: {at: rest, arm: {bend: 20}, shape: fist}
    face: {grin: 0.6, raised_eyebrows: 0.5}
  - time: 0.62
    ease: strike
    crouch: 7
    hips: {bend: 6}
    spine: {bend: 14, lean: -5, twist: -9}
    head: {nod: 3}
    right: {at: shoulder, move: {down: 9, forward: 20}, palm: back, elbow: down}
    left: {arm: {swing: -15, out: 8, bend: 45}}
    face: {grin: 1, eyeSquint: 0.9, browDown: 0.4}
  - {time: 1.25}
oscillate:
  - {from: 0.67, to: 1.12, rate: 2.3, wave: bounce, crouch: -4, spine: {bend: -7}, right: {move: {up: 13, forward: 5}}}
