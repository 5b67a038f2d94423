label: Bow
keywords: [bow, honoured, honored]
duration: 2.9
sustain: [1.4, 1.7]
keys:
  - time: 0.45
    spine: {bend: -6}
    head: {nod: -3}
    right: {at: shoulder, move: {out: 14, down: 20, forward: 30}, palm: in up, shape: open}
    left: {at: rest, arm: {swing: -25, out: 14, roll: -15}}
    face: {smile: 0.5, raised_eyebrows: 0.3}
  - time: 1.1
    hips: {bend: 32}
    spine: {bend: 18}
    head: {nod: 8}
    right: {at: belly, move: {up: 6, in: 2}, fingers: in, shape: flat}
    left: {at: lower back, move: {back: 1}, with: back, fingers: in in down, shape: cup}
    face: {smile: 0.4, eyes_closed: 0.8}
  - {time: 1.7, hips: {bend: 34}, head: {nod: 12}}
  - time: 2.35
    hips: {bend: 3}
    spine: {bend: 1}
    head: {nod: 3}
    right: {move: {forward: 8, out: 6}}
    left: {at: rest, arm: {swing: -22, out: 14, bend: 5}, shape: relaxed}
    face: {smile: 0.6}
