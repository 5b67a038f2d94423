label: Hands hidden
extends: toes_in
left: {at: lower back, move: {down: 15, back: 2}, with: back, fingers: down down in, elbow: back, shape: cup}
right: {at: lower back, move: {down: 15, back: 5}, with: back, fingers: down down in, elbow: back, shape: cup}
