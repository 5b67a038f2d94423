label: Gasp
keywords: [gasp, omg, whoa, wow]
layer: upper_body
duration: 2.1
fade_in: 0.08
sustain: [0.8, 1.3]
keys:
  - {time: 0.08, spine: {bend: 2}, face: {eyeBlink: 0.5}}
  - time: 0.4
    ease: snap
    spine: {bend: -9}
    head: {nod: 4, jut: -9}
    shrug: 13
    right: {at: mouth, with: fingers, move: {forward: 4, down: 3}, fingers: up in, elbow: down, shape: open}
    left: {at: chest, move: {down: 5, out: 3}, elbow: down out, shape: open}
    face: {surprised: 1}
  - {time: 1.4, spine: {bend: -5}, shrug: 9, face: {surprised: 0.8}}
