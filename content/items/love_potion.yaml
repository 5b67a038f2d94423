label: Love potion
description: Whoever drinks it falls for the one who gave it to them.
triggers:
  - on: use
    induce: {mood: flirty, level: 0.9, hold: 20, decay: 6, target: giver}
use: drink
size: [0.11, 0.21, 0.11]
handles:
  grip: [0, 0.11, 0]
parts:
  - {shape: sphere, size: [0.075, 0.075, 0.06], at: [0.024, 0.088, 0], colour: "#ff4f9a", glow: 0.4, gloss: 1, mirror: true}
  - {shape: cone, size: [0.108, 0.066, 0.054], at: [0, 0.037, 0], turn: [180, 0, 0], colour: "#ff4f9a", glow: 0.4, gloss: 1}
  - {shape: cone, size: [0.06, 0.022, 0.06], at: [0, 0.011, 0], colour: "#e2b451", gloss: 0.6}
  - {shape: cylinder, size: [0.026, 0.07, 0.026], at: [0, 0.14, 0], colour: "#ffd3e6", glow: 0.2, gloss: 1}
  - {shape: torus, size: [0.04, 0.01, 0.04], at: [0, 0.174, 0], colour: "#e2b451", gloss: 0.6}
  - {shape: cylinder, size: [0.024, 0.03, 0.024], at: [0, 0.192, 0], colour: "#b07d4a"}
