label: Cup
description: Coffee, to carry about or to give to someone.
use: drink
size: [0.085, 0.1, 0.085]
handles:
  grip: [0, 0.05, 0]
parts:
  - {shape: cylinder, size: [0.08, 0.092, 0.08], at: [0, 0.046, 0], colour: "#f6f0e4", gloss: 0.6}
  - {shape: cylinder, size: [0.082, 0.03, 0.082], at: [0, 0.05, 0], colour: "#2f7f86", gloss: 0.6}
  - {shape: torus, size: [0.083, 0.009, 0.083], at: [0, 0.094, 0], colour: "#f6f0e4", gloss: 0.6}
  - {shape: cylinder, size: [0.068, 0.004, 0.068], at: [0, 0.092, 0], colour: "#4a2a17", gloss: 0.6}
  - {shape: torus, size: [0.06, 0.012, 0.056], at: [0, 0.05, 0.046], turn: [0, 0, 90], colour: "#f6f0e4", gloss: 0.6}
