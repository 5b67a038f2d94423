description: Feels what the player's tracked face shows.
inputs:  # an input with a muscle's name is fed from the tracker
  mouthSmile: &muscle {range: [0, 1], terms: {pulled: {trapmf: [0.2, 0.55, 1, 1]}}}
  mouthFrown: {range: [0, 1], terms: {pulled: {trapmf: [0.15, 0.35, 1, 1]}}}
  browDown: *muscle
  browInnerUp: *muscle
  eyeWide: *muscle
  noseSneer: {range: [0, 1], terms: {pulled: {trapmf: [0.35, 0.7, 1, 1]}}}
states:
  smiling: {when: mouthSmile is pulled, do: {mood: happy}}
  scowling:
    when: browDown is pulled and mouthSmile is not pulled and noseSneer is not pulled
    do: {mood: angry}
  sorrowing:
    when: mouthFrown is pulled and browInnerUp is pulled and eyeWide is not pulled
    do: {mood: sad}
  staring: {when: eyeWide is pulled and browInnerUp is pulled and mouthSmile is not pulled, do: {mood: surprised}}
  sneering: {when: noseSneer is pulled and mouthSmile is not pulled, do: {mood: disgusted}}
