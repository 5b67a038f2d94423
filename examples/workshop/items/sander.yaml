label: Sander
size: [0.06, 0.15, 0.17]
handles: {grip: [0, 0.1, 0]}
parts:
  - {shape: box, size: [0.1, 0.012, 0.18], at: [0, 0.006, 0.015], colour: "#a8663c"}
  - {shape: box, size: [0.1, 0.02, 0.18], at: [0, 0.022, 0.015], round: 0.006, colour: "#33343c"}
  - {shape: box, size: [0.08, 0.04, 0.14], at: [0, 0.048, 0.015], round: 0.018, colour: "#f2a81d", gloss: 0.5}
  - {shape: capsule, size: [0.05, 0.11, 0.05], at: [0, 0.1, 0], colour: "#f2a81d", gloss: 0.5}
  - {shape: sphere, size: [0.075, 0.035, 0.1], at: [0, 0.155, 0.005], colour: "#33343c", gloss: 0.4}
