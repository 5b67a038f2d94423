label: Fed up
extends: waiting
hunch: 6
right: {at: other ribs, move: {down: 2}, shape: cup, elbow: down out}
left: {at: other arm, shape: cup, elbow: down out}
