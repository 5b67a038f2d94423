label: Feet planted
stance: 36
feet: {turn: 12}
left_foot: {move: {forward: 6}}
