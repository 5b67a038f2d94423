# An item: world.add_item("lucky_charm", position=(2, 0, 0)).
label: Lucky charm
triggers:
  - on: enter             # or leave, use, pick_up, give, look
    radius: 2
    induce: {mood: hopeful, level: 0.8, hold: 6, decay: 3, set: {luck: 9}}
size: [0.12, 0.16, 0.12]  # metres
parts:                    # a colour needs its quotes
  - {shape: sphere, size: [0.12, 0.12, 0.12], at: [0, 0.1, 0], colour: "#58c27d", glow: 0.5, gloss: 0.8}
  - {shape: cylinder, size: [0.1, 0.04, 0.1], at: [0, 0.02, 0], colour: "#e2b451"}
