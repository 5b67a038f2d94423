label: Coy
description: Flirts from under its lashes, and hides when it is caught.
extends: flirty
do:
  face: {smirk: null, shy: 0.5}
  gait: {sway: 0.5, stride: 0.8}
  cues: {eye_contact: 0.45, blink_rate: 30}
  style: {size: 0.7, tension: 0.1, rise: -0.1}
states:
  glances:
    states:
      look: {duration: [0.8, 1.6]}
      look_down: {duration: [1.5, 3]}
  stance:
    states:
      hand_on_hip: {when: level is very high and speed is still and body.seated is no, do: {pose: {hip_out: null, hands_clasped: 1.6, coy: 0.8}}}
      hand_in_hair: null
  saunter: null
  advances:
    states:
      wink: {weight: 0.3}
      toss: null
      beckon: null
      hide: {weight: 2, when: target.looking is yes or watched is high, duration: [5, 8], cooldown: 25, do: {gesture: hide_face}}
      scuff: {weight: 1.5, when: speed is still, duration: [5, 8], cooldown: 20, do: {gesture: scuff_foot}}
