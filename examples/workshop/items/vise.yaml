label: Vise
size: [0.16, 0.1, 0.26]  # what is put on it stands between its jaws
portable: false
parts:
  - {shape: cylinder, size: [0.17, 0.025, 0.17], at: [0, 0.012, 0], colour: "#37518a", gloss: 0.5}
  - {shape: box, size: [0.08, 0.075, 0.24], at: [0, 0.06, 0], round: 0.012, colour: "#37518a", gloss: 0.5}
  - {shape: box, size: [0.16, 0.1, 0.045], at: [0, 0.12, 0.04], round: 0.01, colour: "#4463a6", gloss: 0.5}
  - {shape: box, size: [0.16, 0.1, 0.045], at: [0, 0.12, -0.04], round: 0.01, colour: "#4463a6", gloss: 0.5}
  - {shape: cylinder, size: [0.022, 0.32, 0.022], at: [0, 0.06, 0], turn: [90, 0, 0], colour: "#c9ccd2", gloss: 0.8}
  - {shape: capsule, size: [0.016, 0.17, 0.016], at: [0, 0.06, 0.155], turn: [0, 0, 60], colour: "#c9ccd2", gloss: 0.8}
