label: Standing at ease
left_foot: {move: {out: 4, forward: 14}, turn: 20}
