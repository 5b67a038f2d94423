label: Peering round
extends: hands_behind_back
hips: {bend: 13, lean: 6, move: {right: 3}}
spine: {lean: 14, bend: 4}
head: {tilt: 14, nod: -14, jut: 9}
left_foot: {move: {forward: 16, out: 5}, turn: 8}
right_foot: {move: {back: 4}, heel: 20}
