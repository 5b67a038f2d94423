label: Sofa
description: One place on a sofa. Set several side by side.
size: [0.66, 0.88, 0.74]
portable: false
solid: true
handles:
  seat: [0, 0.44, 0.11]
parts:
  - {shape: box, size: [0.66, 0.2, 0.72], at: [0, 0.21, -0.01], colour: "#8e3f30"}
  - {shape: box, size: [0.66, 0.5, 0.1], at: [0, 0.52, -0.32], colour: "#8e3f30"}
  - {shape: box, size: [0.655, 0.15, 0.58], at: [0, 0.365, 0.08], round: 0.06, colour: "#bb5a41"}
  - {shape: box, size: [0.65, 0.46, 0.18], at: [0, 0.65, -0.23], turn: [-10, 0, 0], round: 0.08, colour: "#b4543d"}
