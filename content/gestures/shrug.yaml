label: Shrug
keywords: [dunno, idk, shrug, maybe]
layer: upper_body
duration: 1.9
sustain: [0.8, 1.1]
keys:
  - time: 0.5
    windup: 0.12
    shrug: 19
    spine: {bend: -3, lean: -2}
    head: {tilt: 13, nod: 2, jut: -5}
    hands: {at: shoulder, move: {out: 22, down: 14, forward: 24}, palm: up, elbow: down, shape: open}
    face: {raised_eyebrows: 0.9, mouthShrugLower: 0.7, mouthFrown: 0.5}
  - {time: 1.1, shrug: 21, head: {tilt: 15}, hands: {move: {out: 25, down: 14, forward: 22}}}
  - time: 1.4
    shrug: -3
    head: {tilt: 6, jut: 0}
    hands: {move: {out: 17, down: 40, forward: 24}, palm: up in, shape: relaxed}
    face: {mouthPress: 0.3}
