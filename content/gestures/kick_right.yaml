label: Kick right
duration: 1.4
fade_in: 0.08
fade_out: 0.25
looseness: 0.5
markers: {hit: 0.52}
keys:
  - time: 0.16
    pose: guard
    crouch: 4
    hips: {bend: 4, move: {left: 6}}
    right_foot: {heel: 18}
    face: {glare: 1}
  - time: 0.35
    crouch: 3
    hips: {bend: -10, lean: 4, move: {left: 8}}
    spine: {bend: 10}
    right_foot: {move: {up: 46, forward: 20, in: 4}, heel: 25}
  - time: 0.53
    ease: stop
    hips: {bend: -24, twist: 12, move: {left: 8, forward: 3}}
    spine: {bend: 8, twist: -20}
    head: {nod: 14, turn: 7}
    right_foot: {move: {up: 78, forward: 95, in: 8}, heel: 12}
    right: {at: rest, arm: {swing: -28, out: 18, bend: 25}}
    face: {angry: 0.8, snarl: 0.7}
  - {time: 0.58}
  - time: 0.8
    hips: {bend: -8, twist: 3, move: {left: 8}}
    spine: {bend: 10, twist: -5}
    head: {nod: 3, turn: 2}
    right_foot: {move: {up: 40, forward: 20, in: 3}, heel: 25}
    face: {glare: 0.9}
  - {time: 1.02, reset: true, pose: guard, crouch: 5, hips: {bend: 4, move: {left: 3}}, face: {glare: 0.7}}
