label: Hands clasped
hunch: 5
right: {at: belly, move: {down: 12, forward: 4, in: 1}, palm: back back up, fingers: in down, shape: cup}
left: {at: other hand, fingers: in down, shape: cup}
