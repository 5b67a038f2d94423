label: Huff
hidden: true
layer: upper_body
duration: 1.9
keys:
  - time: 0.5
    spine: {bend: -8}
    head: {nod: -5}
    shrug: 15
    hands: {at: rest, arm: {out: 7, bend: 35}, shape: fist}
    face: {angry: 0.5, cheekPuff: 0.7, mouthPress: 0.6}
  - time: 0.78
    ease: snap
    spine: {bend: 5, twist: 8}
    head: {nod: -7, turn: 26, tilt: -4}
    shrug: -4
    hands: {arm: {out: 2, swing: -5, bend: 0}}
    face: {angry: 0.6, pout: 0.6, eyeBlink: 0.6}
  - {time: 1.3, spine: {bend: 1}, head: {turn: 28}}
