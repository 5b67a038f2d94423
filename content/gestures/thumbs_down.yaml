label: Thumbs down
keywords: [boo, awful]
layer: upper_body
duration: 2.2
sustain: [1.1, 1.5]
keys:
  - time: 0.42
    spine: {bend: -4}
    head: {nod: -6}
    right: {at: shoulder, move: {up: 7, forward: 38}, palm: down, shape: thumbs up}
    face: {skeptical: 0.6}
  - time: 0.72
    spine: {bend: 3, twist: 6, lean: 3}
    head: {nod: 4, tilt: 7, turn: -6}
    right: {at: shoulder, move: {in: 2, down: 10, forward: 43}, palm: out forward, fingers: forward in, elbow: out}
    face: {mouthFrown: 0.8, browDown: 0.5, noseSneer: 0.3}
  - {time: 1.55}
oscillate:
  - {from: 0.85, to: 1.6, rate: 2.5, wave: pulse, right: {move: {up: 4}}}
