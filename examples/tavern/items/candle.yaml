description: While it burns, it keeps the dread away.
state: {lit: false}
portable: false
triggers:
  - {on: use, toggle: lit}
  - {on: enter, radius: 2.5, repeat: 1, when: lit, add: {dread: -0.2}}
size: [0.3, 1.25, 0.3]
handles: {use: [0, 1.2, 0]}
parts:
  - {shape: cylinder, size: [0.3, 0.03, 0.3], at: [0, 0.015, 0], colour: "#2c2724"}
  - {shape: cylinder, size: [0.025, 1, 0.025], at: [0, 0.5, 0], colour: "#2c2724"}
  - {shape: cylinder, size: [0.05, 0.18, 0.05], at: [0, 1.09, 0], colour: "#f3ead2"}
  - {shape: sphere, size: [0.03, 0.06, 0.03], at: [0, 1.21, 0], colour: "#ffc766", glow: 1, when: lit}
