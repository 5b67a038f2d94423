label: Leaning back
hips: {bend: -3, move: {back: 3}}
spine: {bend: -8}
head: {nod: 9, jut: -5}
