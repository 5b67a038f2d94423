description: Nobody here can shake off the feeling of being watched.
induce: {default: allow, paranoid: force}
items:
  - {kind: candle, position: [-1.1, 0, 1.5], heading: 150}
  - {kind: stool, position: [1.8, 0, 1]}
  - {kind: cursed_ring, position: [1.8, 0.725, 1]}
characters:
  - {name: Mara, position: [-1.2, 0, 0.3], heading: 90, look: rosa, temperament: superstitious, holding: [ale]}
  - {name: Osric, position: [0.7, 0, 0.3], heading: 270, look: diego, temperament: superstitious, holding: [ale]}
