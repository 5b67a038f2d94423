label: Bench
description: Seats three.
size: [1.9, 0.86, 0.5]
portable: false
solid: true
handles:
  seats: [[-0.62, 0.45, 0.03], [0, 0.45, 0.03], [0.62, 0.45, 0.03]]
parts:
  - {shape: box, size: [1.9, 0.04, 0.13], at: [0, 0.43, 0.17], round: 0.012, colour: "#8a5a36", gloss: 0.3}
  - {shape: box, size: [1.9, 0.04, 0.13], at: [0, 0.43, 0.025], round: 0.012, colour: "#7f5231", gloss: 0.3}
  - {shape: box, size: [1.9, 0.04, 0.13], at: [0, 0.43, -0.12], round: 0.012, colour: "#8a5a36", gloss: 0.3}
  - {shape: box, size: [1.9, 0.12, 0.03], at: [0, 0.62, -0.205], turn: [-8, 0, 0], round: 0.012, colour: "#7f5231", gloss: 0.3}
  - {shape: box, size: [1.9, 0.12, 0.03], at: [0, 0.79, -0.229], turn: [-8, 0, 0], round: 0.012, colour: "#8a5a36", gloss: 0.3}
  - {shape: box, size: [0.05, 0.41, 0.05], at: [0.86, 0.205, 0.18], colour: "#2f3234", gloss: 0.4, mirror: true}
  - {shape: box, size: [0.05, 0.41, 0.05], at: [0.86, 0.205, -0.21], colour: "#2f3234", gloss: 0.4, mirror: true}
  - {shape: box, size: [0.05, 0.04, 0.44], at: [0.86, 0.39, -0.015], colour: "#2f3234", gloss: 0.4, mirror: true}
  - {shape: box, size: [0.05, 0.45, 0.035], at: [0.86, 0.62, -0.238], turn: [-8, 0, 0], colour: "#2f3234", gloss: 0.4, mirror: true}
