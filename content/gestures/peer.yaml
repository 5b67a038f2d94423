label: Peer
duration: 3.3
sustain: [1.0, 2.4]
keys:
  - time: 0.7
    windup: 0.12
    hips: {bend: 11, move: {forward: 4}}
    spine: {bend: 6}
    head: {nod: -17, jut: 11}
    right: {at: forehead, move: {forward: 5, up: 1, out: 2}, palm: down, fingers: in, elbow: out, shape: flat}
    face: {eyeSquint: 0.8, browDown: 0.4, mouthUpperUp: 0.15}
  - {time: 2.55}
oscillate:
  - {from: 0.7, to: 2.7, rate: 0.7, spine: {twist: 8}, head: {turn: 8}}
