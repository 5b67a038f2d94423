label: Hands on head
spine: {bend: -8}
head: {nod: -4}
left_foot: {move: {back: 15, out: 6}, turn: 14}
left: {at: crown, move: {out: 7, down: 3}, fingers: in up, elbow: out out forward, shape: open}
right: {at: crown, move: {out: 8, down: 4}, fingers: in up, elbow: out forward, shape: open}
