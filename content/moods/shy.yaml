label: Shy
description: Makes itself small, steals glances, and wishes that you would look elsewhere.
outputs:
  fluster:
    range: [0, 1]
    default: 0.4
    terms: {reserved: {trimf: [0, 0.3, 0.6]}, flustered: {trimf: [0.5, 1, 1]}}
rules:
  - if watched is not high and distance is far then fluster is reserved
  - if watched is high or distance is near or crowding is high then fluster is flustered
do:
  face: {shy: 0.9}
  pose: {toes_in: 1, hunched: 0.2}
  gait: {energy: 0.15, bounce: 0.3, slump: 0.3, caution: 0.3, width: -0.9, clasp: 1, stride: 0.72, speed: 0.75}
  style: {tempo: 0.95, size: 0.55, weight: -0.5, tension: fluster, directness: -0.7, rise: -0.4}
  cues: {blink_rate: 28, breathing: 19, breath_depth: 0.8, eye_contact: 0.1, saccades: 1.6, fidget: 1.8, gesturing: 0.7,
         speech_rate: 0.94, voice_pitch: 0.5}
states:
  shrink:
    when: distance is very near
    fade: 0.35
    do: {pose: {hunched: 0.8}, face: {worried: 0.3}}
  blush:
    when: watched is high
    fade: 0.3
    do: {face: {smile: 0.3, mouthRollLower: 0.3}, pose: {head_down: 0.5}}
  stance:
    mode: choose
    fade: 0.35
    states:
      small: {when: level is not high or body.seated is yes, duration: [3, 6]}
      hands_clasped: {when: level is very high and body.seated is no, duration: [4, 7], cooldown: 8, do: {pose: {hands_clasped: 1.7}}}
      hold_arm: {when: level is very high, duration: [4, 7], cooldown: 8, do: {pose: {guarded: 1.5}}}
      hands_behind: {weight: 4, when: level is very high and speed is still and body.seated is no, duration: [6, 10], do: {pose: {hands_hidden: 1.6}}}
  fidget:
    mode: choose
    states:
      glance: {weight: 3, duration: [0.7, 1.5], cooldown: 2, do: {gaze: target}}
      floor: {weight: 4, duration: [2, 4], do: {gaze: down}}
      aside: {weight: 3, duration: [1.5, 3.5], do: {gaze: away}}
      rub_neck: {weight: 0.6, duration: [4, 5], cooldown: 22, do: {gesture: {name: rub_neck, mirror: random}, gaze: down}}
      tuck_hair: {weight: 0.6, duration: [3, 4], cooldown: 22, do: {gesture: {name: tuck_hair, mirror: random}, gaze: away}}
      scuff: {weight: 0.6, when: speed is still, duration: [3, 5], cooldown: 20, do: {gesture: scuff_foot, gaze: down}}
      wring_hands: {weight: 0.6, duration: [4, 5], cooldown: 25, do: {gesture: {name: wring_hands, speed: 0.8}, gaze: down}}
      giggle: {weight: 0.5, duration: [3, 4], cooldown: 35, do: {gesture: giggle, gaze: away}}
      hide: {weight: 1.5, when: fluster is flustered and level is high, duration: [4, 5], cooldown: 30, do: {gesture: hide_face}}
