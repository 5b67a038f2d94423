label: Buoyant
hips: {move: {left: 3}}
spine: {bend: -3, lean: 7, twist: 6}
head: {nod: -7, tilt: 12}
right_foot: {heel: 22}
left: {arm: {out: 10, swing: -4, bend: 10, roll: 25}, wrist: {flex: -25}, shape: open}
right: {arm: {out: 19, swing: 6, bend: 22, roll: 35}, wrist: {flex: -25}, shape: open}
