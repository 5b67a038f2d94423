label: Hugging oneself
spine: {bend: 10}
head: {nod: 5, tilt: 4}
shrug: 10
hunch: 14
right: {at: other ribs, move: {up: 1}, shape: cup, elbow: down}
left: {at: other arm, move: {up: 8}, shape: cup, elbow: down}
