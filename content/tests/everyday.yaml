people:
  Marlo: {personality: fiery, temperament: everyday}
  Bob: {position: [0, 0, 2], autonomous: false}
  Cat: {position: [3, 0, 0], autonomous: false}
steps:
  - {who: Bob, say: "Marlo, you idiot!"}
scenarios:
  a grudge is against one person, and outlasts the anger:
    - {expect: {mood: angry, target: Bob}}
    - {who: Bob, teleport: [0, 0, 30]}
    - {wait: 120, never: {mood: angry}, for: 0.5}
    - {expect: {values: {resentment: {above: 0.1}}, about: Bob}}
    - {expect: {values: {resentment: 0}, about: Cat}}
  a chosen mood is never overruled:
    - {mood: happy}
    - {who: Bob, hit: Marlo, level: 0.1}
    - {wait: 1, never: {mood: angry}}
