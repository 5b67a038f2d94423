label: Sprayer
size: [0.07, 0.24, 0.07]
handles: {grip: [0, 0.09, 0]}
parts:
  - {shape: cylinder, size: [0.07, 0.19, 0.07], at: [0, 0.095, 0], colour: "#2f6fe0", gloss: 0.7}
  - {shape: cylinder, size: [0.072, 0.05, 0.072], at: [0, 0.145, 0], colour: "#f6f0e4", gloss: 0.5}
  - {shape: sphere, size: [0.068, 0.055, 0.068], at: [0, 0.19, 0], colour: "#c9ccd2", gloss: 0.8}
  - {shape: cylinder, size: [0.022, 0.03, 0.022], at: [0, 0.228, 0], colour: "#d6402f"}
