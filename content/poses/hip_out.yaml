label: Hip out
extends: hand_at_waist
weight: left
hips: {lean: -6, move: {left: 4}}
spine: {lean: 11, twist: 10}
head: {tilt: -14, turn: -8}
right: {shrug: 10, arm: {out: 9, bend: 14, roll: 25}, wrist: {flex: -35}}
right_foot: {move: {in: 10, forward: 18}, turn: 12, heel: 26, knee: -10}
