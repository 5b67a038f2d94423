label: Kick right
duration: 1.35
fade_in: 0.08
fade_out: 0.25
looseness: 0.5
markers: {hit: 0.5}
keys:
  - time: 0.16
    pose: guard
    crouch: 4
    hips: {bend: 4, move: {left: 6}}
    right_foot: {heel: 18}
    face: {glare: 1}
  - time: 0.37
    crouch: 3
    hips: {bend: -10, lean: 4, move: {left: 8}}
    spine: {bend: 10}
    right_foot: {move: {up: 46, forward: 20, in: 4}, heel: 25}
  - time: 0.5
    ease: strike
    hips: {bend: -24, twist: 12, move: {left: 8, forward: 3}}
    spine: {bend: 8, twist: -20}
    head: {nod: 14, turn: 7}
    right_foot: {move: {up: 78, forward: 88, in: 8}, heel: 12}
    right: {at: rest, arm: {swing: -28, out: 18, bend: 25}}
    face: {angry: 0.8, snarl: 0.7}
  - {time: 0.56}
  - time: 0.76
    hips: {bend: -8, twist: 3, move: {left: 8}}
    spine: {bend: 10, twist: -5}
    head: {nod: 3, turn: 2}
    right_foot: {move: {up: 40, forward: 20, in: 3}, heel: 25}
    face: {glare: 0.9}
  - {time: 0.98, reset: true, pose: guard, crouch: 5, hips: {bend: 4, move: {left: 3}}, face: {glare: 0.7}}
