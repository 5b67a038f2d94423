label: Standing at ease
left_foot: {move: {out: 4, forward: 12}, turn: 20}
