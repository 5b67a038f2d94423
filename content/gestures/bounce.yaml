label: Bounce
keywords: [excited, yippee]
duration: 2.2
sustain: [0.67, 1.53]
keys:
  - time: 0.3
    shrug: 5
    head: {tilt: 4, nod: -3}
    hands: {at: shoulder, move: {in: 3, down: 8, forward: 21}, palm: in forward, elbow: down, shape: fist}
    face: {happy: 1}
  - {time: 1.65}
oscillate:
  - {from: 0.02, to: 1.85, rate: 2.3, crouch: 6, hop: -6}
  - {from: 0.02, to: 1.85, rate: 2.3, phase: -0.15, spine: {bend: 3}, shrug: -3, hands: {move: {down: 3}}}
