label: Leaning in
hips: {bend: 6, move: {forward: 4}}
spine: {bend: 7}
head: {nod: -10, jut: 8}
