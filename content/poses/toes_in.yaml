label: Toes turned in
weight: left
spine: {twist: 7}
head: {nod: 14, tilt: 14}
shrug: 9
left_foot: {turn: -14}
right_foot: {move: {back: 9, out: 3}, turn: -36, heel: 30, knee: -22}
