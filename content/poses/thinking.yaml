label: Thinking
spine: {bend: 3}
head: {tilt: -7, nod: 1}
right: {at: chin, with: knuckles, palm: back in, elbow: down, shape: ponder}
left: {at: other elbow, shape: cup}
