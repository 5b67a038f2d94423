label: Laugh
keywords: [lol, haha, hahaha, lmao, rofl]
layer: upper_body
duration: 3.1
sustain: [1.5, 2.2]
keys:
  - time: 0.5
    windup: 0.25
    spine: {bend: -14}
    head: {nod: -19, tilt: 5}
    shrug: 6
    right: {at: belly, move: {up: 2, out: 3}, elbow: down out, shape: flat}
    left: {at: rest, arm: {out: 6, bend: 35}}
    face: {laugh: 1}
  - {time: 0.85}
  - time: 1.35
    spine: {bend: 20, lean: -4}
    head: {nod: -2, tilt: -6}
    left: {at: hip, elbow: out out back, fingers: forward down, shape: flat}
  - {time: 2.25, spine: {bend: 16}}
oscillate:
  - {from: 0.4, to: 2.7, rate: 4.4, decay: 0.25, spine: {bend: 2.2}, shrug: 4, head: {nod: -2}, face: {jawOpen: 0.12}}
