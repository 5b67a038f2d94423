label: Wishing well
description: The nearer you lean, the more you wonder.
triggers:
  - on: enter
    radius: 2
    falloff: 0.6
    repeat: 1
    induce: {mood: curious, hold: 1.5, decay: 1, set: {speed: 0.7}}
size: [0.9, 0.7, 0.9]
portable: false
solid: true
parts:
  - {shape: cylinder, size: [0.9, 0.6, 0.9], at: [0, 0.3, 0], colour: "#8d8f98"}
  - {shape: torus, size: [1, 0.14, 1], at: [0, 0.62, 0], colour: "#a9abb3"}
  - {shape: cylinder, size: [0.75, 0.02, 0.75], at: [0, 0.61, 0], colour: "#4fd1ff", glow: 0.7, gloss: 1}
