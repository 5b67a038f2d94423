label: Jukebox
description: Cheers those who stand by it, and delights whoever picks a song.
triggers:
  - on: enter
    radius: 1.8
    repeat: 4
    induce: {mood: happy, level: 0.4, hold: 4, decay: 3, target: none}
  - on: use
    induce: {mood: happy, level: 1, hold: 15, decay: 5, target: none}
size: [0.84, 1.5, 0.56]
portable: false
solid: true
handles:
  use: [0, 0.92, 0.31]
parts:
  # The cabinet and its arch of light
  - {shape: box, size: [0.86, 0.1, 0.58], at: [0, 0.05, 0], round: 0.02, colour: "#3a2016"}
  - {shape: box, size: [0.82, 1.0, 0.5], at: [0, 0.58, -0.01], colour: "#6b3520", gloss: 0.4}
  - {shape: cylinder, size: [0.82, 0.498, 0.82], at: [0, 1.08, -0.01], turn: [90, 0, 0], colour: "#6b3520", gloss: 0.4}
  - {shape: torus, size: [0.82, 0.09, 0.82], at: [0, 1.08, 0.23], turn: [90, 0, 0], colour: "#ffb03b", glow: 0.85}
  - {shape: torus, size: [0.64, 0.045, 0.64], at: [0, 1.08, 0.245], turn: [90, 0, 0], colour: "#ff5470", glow: 0.9}
  - {shape: cylinder, size: [0.1, 0.96, 0.1], at: [0.365, 0.58, 0.24], colour: "#ffb03b", glow: 0.85, mirror: true}
  - {shape: cylinder, size: [0.045, 0.96, 0.045], at: [0.295, 0.58, 0.28], colour: "#ff5470", glow: 0.9, mirror: true}
  - {shape: box, size: [0.16, 0.07, 0.13], at: [0.345, 1.06, 0.245], round: 0.015, colour: "#e4e2dc", gloss: 0.9, mirror: true}
  - {shape: box, size: [0.1, 0.14, 0.12], at: [0, 1.43, 0.24], round: 0.02, colour: "#e4e2dc", gloss: 0.9}
  # The window and its record
  - {shape: cylinder, size: [0.58, 0.01, 0.58], at: [0, 1.08, 0.24], turn: [90, 0, 0], colour: "#ffe9b8", glow: 0.8}
  - {shape: cylinder, size: [0.3, 0.01, 0.3], at: [0, 1.17, 0.25], turn: [90, 0, 0], colour: "#1a1618", gloss: 0.6}
  - {shape: cylinder, size: [0.1, 0.01, 0.1], at: [0, 1.17, 0.255], turn: [90, 0, 0], colour: "#e2483d"}
  # The buttons and the speaker
  - {shape: box, size: [0.56, 0.92, 0.06], at: [0, 0.56, 0.255], colour: "#522718", gloss: 0.4}
  - {shape: box, size: [0.5, 0.12, 0.04], at: [0, 0.92, 0.29], round: 0.012, colour: "#e4e2dc", gloss: 0.9}
  - {shape: box, size: [0.07, 0.06, 0.02], at: [0.05, 0.92, 0.312], colour: "#59d8d0", glow: 0.8, mirror: true}
  - {shape: box, size: [0.07, 0.06, 0.02], at: [0.16, 0.92, 0.312], colour: "#ff5470", glow: 0.8, mirror: true}
  - {shape: cylinder, size: [0.42, 0.01, 0.42], at: [0, 0.5, 0.288], turn: [90, 0, 0], colour: "#2a1a14"}
  - {shape: torus, size: [0.46, 0.035, 0.46], at: [0, 0.5, 0.29], turn: [90, 0, 0], colour: "#59d8d0", glow: 0.9}
  - {shape: box, size: [0.018, 0.4, 0.012], at: [0.04, 0.5, 0.297], colour: "#e2b451", gloss: 0.6, mirror: true}
  - {shape: box, size: [0.018, 0.32, 0.012], at: [0.12, 0.5, 0.297], colour: "#e2b451", gloss: 0.6, mirror: true}
