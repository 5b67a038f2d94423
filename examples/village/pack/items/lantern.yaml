description: It keeps the dark off.
size: [0.14, 0.3, 0.14]
portable: true
handles: {grip: [0, 0.27, 0]}
parts:
  - {shape: cylinder, size: [0.14, 0.025, 0.14], at: [0, 0.012, 0], colour: "#3a302a"}
  - {shape: cylinder, size: [0.11, 0.15, 0.11], at: [0, 0.1, 0], colour: "#ffc766", glow: 1}
  - {shape: cylinder, size: [0.14, 0.03, 0.14], at: [0, 0.19, 0], colour: "#3a302a"}
  - {shape: torus, size: [0.1, 0.012, 0.1], at: [0, 0.24, 0], turn: [0, 0, 90], colour: "#3a302a"}
