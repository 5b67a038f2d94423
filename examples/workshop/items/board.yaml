label: Board
size: [0.46, 0.14, 0.03]
handles: {grip: [-0.2, 0.07, 0]}
parts:
  - {shape: box, size: [0.46, 0.14, 0.03], at: [0, 0.07, 0], round: 0.004, colour: "#ecca92"}
  - {shape: box, size: [0.4, 0.005, 0.032], at: [0.02, 0.105, 0], colour: "#cfa567"}
  - {shape: box, size: [0.3, 0.005, 0.032], at: [-0.06, 0.04, 0], colour: "#cfa567"}
  - {shape: sphere, size: [0.04, 0.025, 0.034], at: [0.13, 0.055, 0], colour: "#b3854c"}
