label: Look around
hidden: true
layer: upper_body
duration: 3.4
keys:
  - time: 0.45
    spine: {twist: 14}
    head: {turn: 42, nod: -2, tilt: -3}
    face: {eyeLookOutLeft: 0.6, eyeLookInRight: 0.6, browInnerUp: 0.4}
  - {time: 1.05, spine: {twist: 19}, head: {turn: 47}}
  - {time: 1.4, spine: {twist: 2, bend: 3}, head: {turn: 0, nod: 5, tilt: 0}, face: {eyeBlink: 0.8}}
  - time: 1.75
    spine: {twist: -16, bend: 0}
    head: {turn: -44, nod: -3, tilt: 3}
    face: {eyeLookInLeft: 0.6, eyeLookOutRight: 0.6, browInnerUp: 0.5}
  - {time: 2.65, spine: {twist: -21}, head: {turn: -49}}
