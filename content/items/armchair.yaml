label: Armchair
size: [0.82, 0.86, 0.72]
portable: false
solid: true
handles:
  seat: [0, 0.44, 0.1]
parts:
  - {shape: box, size: [0.74, 0.18, 0.66], at: [0, 0.23, 0], round: 0.024, colour: "#c08427"}
  - {shape: box, size: [0.56, 0.14, 0.54], at: [0, 0.37, 0.08], round: 0.06, colour: "#dfa23a"}
  - {shape: box, size: [0.7, 0.6, 0.18], at: [0, 0.57, -0.25], turn: [-10, 0, 0], round: 0.08, colour: "#d59832"}
  - {shape: box, size: [0.13, 0.38, 0.64], at: [0.345, 0.4, 0], round: 0.06, colour: "#d59832", mirror: true}
  - {shape: cone, size: [0.08, 0.24, 0.08], at: [0.3, 0.1, 0.26], turn: [180, 0, 0], colour: "#4a2c1a", mirror: true}
  - {shape: cone, size: [0.08, 0.24, 0.08], at: [0.3, 0.1, -0.26], turn: [180, 0, 0], colour: "#4a2c1a", mirror: true}
