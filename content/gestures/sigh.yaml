label: Sigh
keywords: [sigh, alas]
layer: upper_body
duration: 2.9
sustain: [1.9, 2.2]
keys:
  - time: 0.8
    ease: stop
    spine: {bend: -8}
    head: {nod: -8}
    shrug: 14
    hunch: -5
    face: {browInnerUp: 0.6, jawOpen: 0.1}
  - time: 1.6
    spine: {bend: 13}
    head: {nod: 11, tilt: 6}
    shrug: -7
    hunch: 9
    face: {sad: 0.5, eyeBlink: 0.7, mouthFunnel: 0.3, cheekPuff: 0.25}
  - {time: 2.2, spine: {bend: 14}, head: {nod: 13}, face: {sad: 0.5, eyeBlink: 0.3}}
