label: Peering round
extends: hands_behind_back
hips: {bend: 14, lean: 8, move: {right: 4}}
spine: {lean: 17, bend: 4}
head: {tilt: 14, nod: -14, jut: 9}
left_foot: {move: {forward: 16, out: 5}, turn: 8}
right_foot: {move: {back: 4}, heel: 20}
