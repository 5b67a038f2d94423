label: Bar stool
size: [0.38, 0.72, 0.38]
portable: false
solid: true
handles:
  seat: [0, 0.72, 0]
parts:
  - {shape: cone, size: [0.38, 0.06, 0.38], at: [0, 0.03, 0], colour: "#c2973f", gloss: 0.6}
  - {shape: cylinder, size: [0.05, 0.64, 0.05], at: [0, 0.33, 0], colour: "#c2973f", gloss: 0.6}
  - {shape: torus, size: [0.32, 0.022, 0.32], at: [0, 0.27, 0], colour: "#c2973f", gloss: 0.6}
  - {shape: box, size: [0.3, 0.014, 0.014], at: [0, 0.27, 0], colour: "#c2973f", gloss: 0.6}
  - {shape: cylinder, size: [0.36, 0.05, 0.36], at: [0, 0.665, 0], colour: "#8f2f2c", gloss: 0.35}
  - {shape: sphere, size: [0.37, 0.064, 0.37], at: [0, 0.69, 0], colour: "#a83a34", gloss: 0.35}
