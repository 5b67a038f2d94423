label: Cringing
crouch: 13
knees: in
hips: {bend: 10, move: {back: 3}}
spine: {bend: 14, lean: 8, twist: 10}
head: {jut: 6, turn: 10}
shrug: 22
left_foot: {move: {back: 14, out: 7}, turn: -8, heel: 14}
left: {at: chin, with: knuckles, move: {out: 6, down: 4, forward: 6}, palm: back in, elbow: down, shape: fist}
right: {at: chin, with: knuckles, move: {out: 5, down: 8, forward: 9}, palm: back in, elbow: down, shape: fist}
