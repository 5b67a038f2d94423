label: Hip out
extends: hand_at_waist
weight: left
hips: {lean: -2, move: {left: 1}}
spine: {lean: 7, twist: 10}
head: {tilt: -14, turn: -8}
right: {shrug: 10, arm: {out: 9, bend: 14, roll: 25}, wrist: {flex: -35}}
right_foot: {move: {in: 8, forward: 16}, turn: 12, heel: 24, knee: -10}
