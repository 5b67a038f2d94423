label: Holding in both hands
hands: {at: front, move: {out: 10, down: 17, forward: 20}, palm: in in up, fingers: forward, shape: cup}
