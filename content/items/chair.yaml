label: Chair
size: [0.46, 0.88, 0.48]
portable: false
solid: true
handles:
  seat: [0, 0.46, 0.02]
parts:
  - {shape: box, size: [0.44, 0.04, 0.44], at: [0, 0.4, 0], round: 0.012, colour: "#6a4128", gloss: 0.3}
  - {shape: box, size: [0.41, 0.05, 0.41], at: [0, 0.435, 0.005], round: 0.024, colour: "#b5533c"}
  - {shape: cylinder, size: [0.036, 0.4, 0.036], at: [0.19, 0.2, 0.19], turn: [-4, 0, -3], colour: "#6a4128", gloss: 0.3, mirror: true}
  - {shape: cylinder, size: [0.036, 0.4, 0.036], at: [0.19, 0.2, -0.21], turn: [7, 0, -3], colour: "#6a4128", gloss: 0.3, mirror: true}
  - {shape: cylinder, size: [0.034, 0.46, 0.034], at: [0.18, 0.63, -0.225], turn: [-8, 0, 0], colour: "#6a4128", gloss: 0.3, mirror: true}
  - {shape: box, size: [0.44, 0.14, 0.03], at: [0, 0.8, -0.232], turn: [-8, 0, 0], round: 0.014, colour: "#7a4c2f", gloss: 0.3}
  - {shape: box, size: [0.36, 0.05, 0.02], at: [0, 0.62, -0.222], turn: [-8, 0, 0], colour: "#7a4c2f", gloss: 0.3}
