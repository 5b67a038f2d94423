description: Takes fright at talk of ghosts, and never forgets an insult.
variables:
  dread: {range: [0, 1], half_life: 20}
  temper: {per: person, range: [0, 1], half_life: 8}
  grudge: {per: person, half_life: 600}
states:
  ears:
    mode: flow
    states:
      easy:
      spooked: {do: {add: {dread: 0.9}, gesture: gasp}}
      stung: {do: {add: {temper: 1, grudge: 0.7}}}
    transitions:
      - {from: easy, to: spooked, on: {heard: [ghost, ghosts]}}
      - {from: easy, to: stung, on: {heard: [coward, fool]}}
      - {from: [spooked, stung], to: easy, after: 1}
  afraid: {when: dread is not low, do: {mood: paranoid}}
  cross: {when: anyone.temper is not low, do: {mood: angry}}
  glower:
    when: nearest.grudge is not low and nearest.distance is near
    do: {face: glare, pose: {arms_crossed: 1.4}, gaze: nearest}
