# How a character chooses its own moods: world.spawn("Ada", temperament="wistful"), and then talk to her of wishes.
variables:
  longing: {range: [0, 1], half_life: 30}
states:
  ears:
    mode: flow
    states:
      waiting:
      reminded: {do: {add: {longing: 0.5}}}
    transitions:
      - {from: waiting, to: reminded, on: {heard: [wish, wishes]}}
      - {from: reminded, to: waiting, after: 1}
  hope: {when: longing, do: {mood: hopeful}}
