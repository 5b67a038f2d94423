label: Cheer
keywords: [hooray, hurray, yay, woo, woohoo]
duration: 2.75
sustain: [1.0, 1.8]
keys:
  - time: 0.32
    crouch: 10
    hips: {bend: 10}
    spine: {bend: 12}
    head: {nod: 4}
    hands: {at: shoulder, move: {down: 12, forward: 27}, palm: in back, shape: fist}
    face: {grin: 0.7, eyeSquint: 0.6}
  - time: 0.6
    crouch: 0
    hips: {bend: -2}
    spine: {bend: -11}
    head: {nod: -11, tilt: 4}
    feet: {heel: 18}
    hands: {at: shoulder, move: {out: 23, up: 57, forward: 7}, palm: forward in, shape: fist}
    face: {laugh: 0.9, raised_eyebrows: 0.6}
  - {time: 0.9, feet: {heel: 0}, spine: {bend: -8}}
  - {time: 1.85}
oscillate:
  - {from: 0.7, to: 1.95, rate: 2.5, wave: pulse, crouch: 3.5, spine: {bend: 3}, hands: {move: {down: 12, forward: 4}}}
