label: Crack knuckles
layer: upper_body
duration: 3
keys:
  - time: 0.55
    head: {nod: 6}
    right: {at: front, move: {out: 6, down: 5, forward: 15}, palm: down back, fingers: in, shape: fist}
    left: {at: front, move: {out: 1, down: 4, forward: 17}, palm: in, fingers: up forward, shape: grip}
    face: {glare: 0.8, smirk: 0.3}
  - {time: 0.9, shrug: 8, hunch: 6, hands: {elbow: out}}
  - {time: 1.02, ease: snap, shrug: 1, right: {wrist: {flex: 18}}, head: {nod: 8}}
  - {time: 1.45, head: {tilt: 19, nod: 3}, right: {wrist: {flex: 0}}, shrug: 5}
  - {time: 1.85, head: {tilt: -17}}
  - {time: 1.97, ease: snap, head: {tilt: -23}, shrug: 0, face: {glare: 1, smirk: 0.6}}
  - {time: 2.35, head: {tilt: 0, nod: 6}}
