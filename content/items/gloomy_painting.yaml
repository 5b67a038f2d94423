label: Gloomy painting
description: A dead tree in the rain. To look at it is to be sad for a while.
triggers:
  - on: look
    radius: 2.5
    repeat: 3
    induce: {mood: sad, level: 0.8, hold: 4, decay: 3}
size: [1.2, 0.9, 0.06]
portable: false
parts:
  # The frame
  - {shape: box, size: [1.2, 0.07, 0.06], at: [0, 0.035, 0], round: 0.015, colour: "#8a6a2f", gloss: 0.5}
  - {shape: box, size: [1.2, 0.07, 0.06], at: [0, 0.865, 0], round: 0.015, colour: "#8a6a2f", gloss: 0.5}
  - {shape: box, size: [0.07, 0.9, 0.06], at: [0.565, 0.45, 0], round: 0.015, colour: "#8a6a2f", gloss: 0.5, mirror: true}
  # Sky, moon, cloud and hill, each a little in front of the last
  - {shape: box, size: [1.1, 0.8, 0.02], at: [0, 0.45, -0.02], colour: "#3b4a63", glow: 0.6}
  - {shape: box, size: [1.1, 0.36, 0.022], at: [0, 0.3, -0.02], colour: "#566780", glow: 0.6}
  - {shape: cylinder, size: [0.2, 0.002, 0.2], at: [-0.27, 0.63, -0.007], turn: [90, 0, 0], colour: "#cfd8dc", glow: 0.8}
  - {shape: cylinder, size: [0.42, 0.002, 0.07], at: [-0.17, 0.58, -0.004], turn: [90, 0, 0], colour: "#2b3648", glow: 0.6}
  - {shape: cylinder, size: [0.6, 0.002, 0.12], at: [0.2, 0.75, -0.004], turn: [90, 0, 0], colour: "#2b3648", glow: 0.6}
  - {shape: cylinder, size: [0.8, 0.002, 0.22], at: [-0.17, 0.14, -0.004], turn: [90, 0, 0], colour: "#2c3a49", glow: 0.6}
  - {shape: cylinder, size: [0.76, 0.002, 0.3], at: [0.19, 0.165, -0.001], turn: [90, 0, 0], colour: "#1b232d", glow: 0.6}
  - {shape: box, size: [1.1, 0.1, 0.002], at: [0, 0.11, -0.001], colour: "#1b232d", glow: 0.6}
  # The tree, and someone alone beneath it
  - {shape: cone, size: [0.06, 0.42, 0.004], at: [0.24, 0.5, 0.003], turn: [0, 0, -7], colour: "#0e1116", glow: 1}
  - {shape: cone, size: [0.026, 0.28, 0.004], at: [0.125, 0.53, 0.003], turn: [0, 0, -58], colour: "#0e1116", glow: 1}
  - {shape: cone, size: [0.022, 0.2, 0.004], at: [0.305, 0.57, 0.003], turn: [0, 0, 42], colour: "#0e1116", glow: 1}
  - {shape: cone, size: [0.012, 0.13, 0.004], at: [0.125, 0.6, 0.003], turn: [0, 0, -8], colour: "#0e1116", glow: 1}
  - {shape: cone, size: [0.05, 0.1, 0.004], at: [0.03, 0.345, 0.003], turn: [0, 0, -8], colour: "#0e1116", glow: 1}
  - {shape: sphere, size: [0.028, 0.028, 0.004], at: [0.016, 0.388, 0.003], colour: "#0e1116", glow: 1}
  # Rain
  - {shape: box, size: [0.004, 0.12, 0.002], at: [-0.42, 0.42, 0.006], turn: [0, 0, 14], colour: "#8fa1b8", glow: 0.8}
  - {shape: box, size: [0.004, 0.1, 0.002], at: [-0.27, 0.35, 0.006], turn: [0, 0, 14], colour: "#8fa1b8", glow: 0.8}
  - {shape: box, size: [0.004, 0.12, 0.002], at: [-0.12, 0.45, 0.006], turn: [0, 0, 14], colour: "#8fa1b8", glow: 0.8}
  - {shape: box, size: [0.004, 0.1, 0.002], at: [-0.04, 0.68, 0.006], turn: [0, 0, 14], colour: "#8fa1b8", glow: 0.8}
  - {shape: box, size: [0.004, 0.12, 0.002], at: [0.43, 0.47, 0.006], turn: [0, 0, 14], colour: "#8fa1b8", glow: 0.8}
