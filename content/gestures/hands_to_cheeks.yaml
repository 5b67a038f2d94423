label: Hands to cheeks
keywords: [aww]
layer: upper_body
duration: 2.4
sustain: [0.9, 1.6]
keys:
  - time: 0.5
    spine: {bend: -4}
    head: {nod: 2}
    shrug: 8
    hands: {at: cheek, move: {down: 4, forward: 1}, fingers: up up back, elbow: down out out, shape: flat}
    face: {surprised: 1}
  - {time: 1.7, spine: {bend: 2, lean: 2}, head: {tilt: 6}}
