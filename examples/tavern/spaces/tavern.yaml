description: Nobody here can shake off the feeling of being watched.
induce: {default: allow, paranoid: force}
items:
  - {kind: candle, position: [0.3, 0, 2]}
  - {kind: stool, position: [1.8, 0, 1]}
  - {kind: cursed_ring, position: [1.8, 0.725, 1]}
characters:
  - {name: Mara, position: [-0.8, 0, 1], heading: 110, look: rosa, temperament: superstitious, holding: [ale]}
  - {name: Osric, position: [0.8, 0, 0.4], heading: 290, look: diego, temperament: superstitious, holding: [ale]}
