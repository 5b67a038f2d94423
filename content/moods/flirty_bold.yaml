label: Bold
description: Flirts head on, and never doubts that it is working.
extends: flirty
do:
  face: {smirk: 0.7, smile: 0.25}
  pose: {proud: 0.8}
  gait: {energy: 0.8, stride: 1.05}
  cues: {eye_contact: 1, blink_rate: 12}
  style: {size: 1.15, weight: -0.2, directness: 0.3, rise: 0.4}
states:
  glances:
    states:
      look: {duration: [4, 7]}
      look_down: null
  stance:
    states:
      coy: {do: {pose: {coy: null, chin_up: 0.5, relaxed: 0.6}}}
      hand_in_hair: null
      hands_behind: {do: {pose: {hands_behind_back: null, coy: null, hands_on_hips: 1.6}}}
  advances:
    states:
      wink: {weight: 3, cooldown: 10}
      tuck_hair: {do: {gesture: {name: dust_shoulder}}}
      giggle: {do: {gesture: roll_shoulders}}
      you: {when: has_target is yes, duration: [4, 7], cooldown: 25, do: {gesture: point}}
