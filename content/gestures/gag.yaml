label: Gag
keywords: [yuck, gross, bleh]
layer: upper_body
duration: 2.4
keys:
  - time: 0.35
    spine: {bend: -4}
    head: {nod: 6, jut: -8}
    shrug: 6
    left: {at: belly, move: {out: 2}, shape: claw}
    right: {at: front, move: {out: 8, forward: 15}, palm: back, shape: relaxed}
    face: {disgusted: 1}
  - time: 0.55
    ease: snap
    spine: {bend: 20}
    head: {nod: -8, jut: 16}
    shrug: 16
    face: {disgusted: 0.8, jawOpen: 0.5, tongueOut: 0.8, eyeSquint: 0.8}
  - time: 0.95
    spine: {bend: 11, twist: 8}
    head: {nod: 5, jut: 2, turn: 10}
    shrug: 8
    right: {at: mouth, move: {down: 3, in: 1}, fingers: in in in up, shape: flat}
    face: {disgusted: 0.6, cheekPuff: 0.5}
  - {time: 1.15, ease: snap, spine: {bend: 23}, head: {jut: 12, nod: 0}, shrug: 17, face: {cheekPuff: 1, eyeWide: 0.7}}
  - {time: 1.7, spine: {bend: 10}, head: {jut: 2}, shrug: 5, face: {disgusted: 0.8}}
