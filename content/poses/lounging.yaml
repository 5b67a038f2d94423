label: Lounging
spine: {bend: -5}
head: {nod: 2}
hands: {at: back of head, move: {out: 4}, fingers: in, elbow: out, shape: cup}
