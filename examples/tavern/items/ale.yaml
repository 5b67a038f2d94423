label: Tankard of ale
description: Four sips, each merrier than the last.
use: drink
state: {sips: 4}
triggers:
  - on: use
    when: sips > 0
    add: {sips: -1}
    induce: {mood: merry, level: 0.25, hold: 30, decay: 10, stack: true, target: none}
size: [0.1, 0.15, 0.1]
parts:
  - {shape: cylinder, size: [0.09, 0.13, 0.09], at: [0, 0.065, 0], colour: "#8d9299", gloss: 0.7}
  - {shape: sphere, size: [0.088, 0.04, 0.088], at: [0, 0.13, 0], colour: "#fff4d6", when: sips > 0}
  - {shape: torus, size: [0.08, 0.014, 0.08], at: [0.05, 0.065, 0], turn: [90, 0, 0], colour: "#8d9299"}
