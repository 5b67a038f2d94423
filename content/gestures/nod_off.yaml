label: Nod off
keywords: [zzz]
layer: upper_body
duration: 4.4
sustain: [2.5, 3.0]
keys:
  - {time: 0.9, spine: {bend: 4}, head: {nod: 11, tilt: 4}, face: {tired: 0.8, eyeBlink: 0.7}}
  - {time: 1.3, spine: {bend: 2}, head: {nod: 3}, face: {tired: 0.8, raised_eyebrows: 0.6, eyeBlink: 0.3}}
  - time: 2.45
    spine: {bend: 14, lean: 4}
    head: {nod: 30, tilt: 11, jut: 6}
    shrug: -6
    hunch: 8
    face: {eyes_closed: 1, jawOpen: 0.15}
  - {time: 3.05, spine: {bend: 17}, head: {nod: 34}}
  - time: 3.25
    ease: snap
    spine: {bend: -5, lean: 0}
    head: {nod: -6, tilt: 0, jut: -3}
    shrug: 11
    hunch: -3
    face: {surprised: 0.7}
  - {time: 3.8, spine: {bend: -1}, head: {nod: 0}, shrug: 2, face: {tired: 0.6}}
oscillate:
  - {from: 3.4, to: 4.1, rate: 3.5, decay: 0.6, head: {turn: 9}}
