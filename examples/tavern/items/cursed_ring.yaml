description: Its wearer trusts nobody, and nor does anyone who touches them.
wear: {bone: leftRingProximal, at: [-0.02, -0.015, 0], turn: [0, 90, 0]}
triggers:
  - {on: worn, induce: {mood: paranoid, level: 0.8, target: none}}
  - {on: touch, when: worn, induce: {mood: paranoid, level: 0.7, hold: 20, target: giver}}
size: [0.03, 0.03, 0.01]
parts:
  - {shape: torus, size: [0.03, 0.008, 0.03], at: [0, 0.015, 0], turn: [90, 0, 0], colour: "#e2b451", gloss: 0.9}
  - {shape: sphere, size: [0.012, 0.012, 0.012], at: [0, 0.03, 0], colour: "#5dff9a", glow: 1}
