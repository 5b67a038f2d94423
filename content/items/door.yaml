label: Door
size: [0.96, 2.1, 0.06]
portable: false
solid: true
swing: 100
handles:
  use: [0.39, 1.02, 0.07]
parts:
  - {shape: box, size: [0.96, 2.09, 0.045], at: [0, 1.05, 0], colour: "#8a3b2e", gloss: 0.3}
  - {shape: box, size: [0.3, 0.66, 0.065], at: [0.2, 0.52, 0], round: 0.012, colour: "#9b4636", gloss: 0.3, mirror: true}
  - {shape: cylinder, size: [0.42, 0.055, 0.42], at: [0, 1.56, 0], turn: [90, 0, 0], colour: "#ffdca0", glow: 0.85}
  - {shape: torus, size: [0.5, 0.07, 0.5], at: [0, 1.56, 0], turn: [90, 0, 0], colour: "#c2973f", gloss: 0.6}
  - {shape: box, size: [0.06, 0.2, 0.056], at: [0.39, 1.0, 0], colour: "#c2973f", gloss: 0.6}
  - {shape: sphere, size: [0.06, 0.06, 0.05], at: [0.39, 1.02, 0.065], colour: "#e2b451", gloss: 0.8}
  - {shape: sphere, size: [0.06, 0.06, 0.05], at: [0.39, 1.02, -0.065], colour: "#e2b451", gloss: 0.8}
  - {shape: cylinder, size: [0.02, 0.12, 0.02], at: [0.39, 1.02, 0], turn: [90, 0, 0], colour: "#c2973f"}
