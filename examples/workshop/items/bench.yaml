label: Workbench
size: [1.3, 0.86, 0.5]
portable: false
solid: true
parts:
  - {shape: box, size: [1.3, 0.07, 0.5], at: [0, 0.825, 0], round: 0.012, colour: "#b9854f"}
  - {shape: box, size: [1.16, 0.1, 0.4], at: [0, 0.745, 0], colour: "#3f6a70"}
  - {shape: box, size: [0.07, 0.79, 0.07], at: [0.56, 0.395, 0.18], mirror: true, colour: "#3f6a70"}
  - {shape: box, size: [0.07, 0.79, 0.07], at: [0.56, 0.395, -0.18], mirror: true, colour: "#3f6a70"}
  - {shape: box, size: [1.16, 0.03, 0.4], at: [0, 0.2, 0], colour: "#9a6c3e"}
  - {shape: box, size: [0.42, 0.18, 0.24], at: [-0.22, 0.305, 0], round: 0.02, colour: "#c4503f", gloss: 0.5}
  - {shape: cylinder, size: [0.17, 0.19, 0.17], at: [0.3, 0.31, 0.03], colour: "#b9bcc2", gloss: 0.7}
  - {shape: cylinder, size: [0.174, 0.1, 0.174], at: [0.3, 0.31, 0.03], colour: "#2f6fe0"}
