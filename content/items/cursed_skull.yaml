label: Cursed skull
description: Frightens whoever comes near, and quickens their step while the fear lasts.
triggers:
  - on: enter
    radius: 3
    induce: {mood: fear, level: 0.9, hold: 5, decay: 2, set: {speed: 1.4}}
size: [0.18, 0.23, 0.23]
handles:
  grip: [0, 0.13, 0]
parts:
  # The cranium, brow and cheekbones
  - {shape: sphere, size: [0.178, 0.165, 0.215], at: [0, 0.148, -0.01], colour: "#e9dfc4", gloss: 0.3}
  - {shape: box, size: [0.14, 0.085, 0.1], at: [0, 0.122, 0.046], round: 0.034, colour: "#e9dfc4", gloss: 0.3}
  - {shape: capsule, size: [0.02, 0.072, 0.024], at: [0.036, 0.15, 0.084], turn: [0, 24, 76], colour: "#e9dfc4", mirror: true}
  - {shape: sphere, size: [0.05, 0.032, 0.08], at: [0.056, 0.09, 0.055], colour: "#e3d7b9", mirror: true}
  # The sockets, what burns in them, and the nose
  - {shape: sphere, size: [0.056, 0.05, 0.026], at: [0.036, 0.124, 0.09], turn: [0, 12, -16], colour: "#17110f", gloss: 0, mirror: true}
  - {shape: sphere, size: [0.013, 0.013, 0.008], at: [0.036, 0.122, 0.102], colour: "#8dff7a", glow: 1, mirror: true}
  - {shape: cone, size: [0.034, 0.044, 0.02], at: [0, 0.098, 0.097], colour: "#17110f", gloss: 0}
  # The jaws and teeth
  - {shape: cylinder, size: [0.092, 0.036, 0.1], at: [0, 0.073, 0.05], colour: "#e3d7b9"}
  - {shape: cylinder, size: [0.078, 0.04, 0.086], at: [0, 0.04, 0.05], colour: "#17110f", gloss: 0}
  - {shape: box, size: [0.088, 0.026, 0.1], at: [0, 0.013, 0.048], round: 0.012, colour: "#e3d7b9"}
  - {shape: box, size: [0.014, 0.085, 0.04], at: [0.05, 0.045, 0.012], turn: [-16, -10, 10], round: 0.007, colour: "#dccfae", mirror: true}
  - {shape: box, size: [0.013, 0.018, 0.008], at: [0.0075, 0.049, 0.095], round: 0.003, colour: "#fbf6e6", mirror: true}
  - {shape: box, size: [0.012, 0.017, 0.008], at: [0.021, 0.05, 0.09], turn: [0, 28, 0], round: 0.003, colour: "#fbf6e6", mirror: true}
  - {shape: box, size: [0.012, 0.018, 0.008], at: [0.032, 0.049, 0.081], turn: [0, 50, 0], round: 0.003, colour: "#fbf6e6", mirror: true}
  - {shape: box, size: [0.013, 0.015, 0.008], at: [0.039, 0.05, 0.068], turn: [0, 72, 0], round: 0.003, colour: "#fbf6e6", mirror: true}
  - {shape: box, size: [0.012, 0.015, 0.008], at: [0.007, 0.03, 0.093], round: 0.003, colour: "#fbf6e6", mirror: true}
  - {shape: box, size: [0.012, 0.015, 0.008], at: [0.02, 0.03, 0.089], turn: [0, 28, 0], round: 0.003, colour: "#fbf6e6", mirror: true}
  - {shape: box, size: [0.012, 0.015, 0.008], at: [0.031, 0.03, 0.08], turn: [0, 50, 0], round: 0.003, colour: "#fbf6e6", mirror: true}
