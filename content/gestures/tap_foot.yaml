label: Tap foot
keywords: [waiting]
layer: lower_body
duration: 3
sustain: [0.9, 2.1]
keys:
  - {time: 0.25, hips: {move: {left: 4}}, right_foot: {move: {up: 3, forward: 5, out: 1}, turn: 6}}
  - {time: 0.45, hips: {lean: -2, move: {left: 4}}, right_foot: {move: {forward: 11, out: 3}, turn: 13}}
  - {time: 2.5}
  - {time: 2.72, hips: {lean: -1}, right_foot: {move: {up: 3, forward: 5, out: 1}, turn: 6}}
oscillate:
  - {from: 0.5, to: 2.5, rate: 2.5, wave: bounce, right_foot: {heel: -26}}
