label: Flirty
description: Playful. It looks, looks away and looks back, and grows bolder if that is returned. A wall will do.
outputs:
  hope:
    range: [0, 1]
    default: 0.5
    terms: {dashed: {trimf: [0, 0, 0.4]}, alive: {trimf: [0.2, 0.5, 0.8]}, soaring: {trimf: [0.6, 1, 1]}}
rules:
  - if target.mood.flirty is not low or target.mood.flirty_coy is not low or target.mood.flirty_bold is not low then hope is soaring
  - if target.looking is yes and target.mood.happy is not low then hope is soaring with 0.6
  - if target.mood.angry is not low or target.mood.disgusted is not low or target.mood.bored is not low or target.mood.fear is not low then hope is dashed
  - if level is not low then hope is alive with 0.15
do:
  face: {smile: 0.45, smirk: 0.3}
  gait: {energy: 0.55, bounce: 0.6, slump: -0.3, sway: 1, width: -1, splay: 0.5, stride: 0.92, speed: 0.85}
  style: {tempo: 0.85, size: 0.92, weight: -0.8, tension: -0.6, directness: -1, rise: 0.2}
  cues: {blink_rate: 24, breathing: 18, breath_depth: 1.3, eye_contact: 0.85, nodding: 1.4, speech_rate: 0.92, voice_pitch: -0.5}
states:
  courtship:
    mode: flow
    initial: testing
    states:
      testing: {do: {pose: {head_tilt: 0.6}, face: {browOuterUpLeft: 0.4}}}
      returned: {do: {pose: {lean_in: 0.6, head_tilt: 0.4}, face: {happy: 0.5}}}
      rebuffed: {do: {pose: {droop: 0.5}, face: {pout: 0.7, browInnerUp: 0.5}}}
    transitions:
      - {from: testing, to: returned, when: hope is somewhat soaring, half_life: 0.8}
      - {from: testing, to: rebuffed, when: hope is somewhat dashed, half_life: 1.2}
      - {from: returned, to: testing, when: not hope is somewhat soaring and hope is not soaring, half_life: 4}
      - {from: rebuffed, to: testing, when: hope is not dashed, half_life: 5}
  glances:
    mode: sequence
    loop: true
    states:
      look: {duration: [2, 4], do: {gaze: target, face: {eyeSquint: 0.2}}}
      look_down: {when: not in returned, duration: [0.7, 1.4], do: {gaze: down, face: {smile: 0.3}}}
      look_back: {duration: [1.5, 3], do: {gaze: target, pose: {head_down: 0.3}}}
      look_away: {duration: [0.8, 2], do: {gaze: away}}
  stance:
    mode: choose
    fade: 0.35
    states:
      coy: {weight: 2, when: level is not high or speed is not still or body.seated is yes, duration: [4, 8], do: {pose: {coy: 1}}}
      hand_on_hip: {weight: 3, when: level is very high and speed is still, duration: [5, 9], do: {pose: {hip_out: 1.6}}}
      hand_in_hair: {weight: 2, when: level is very high and speed is still, duration: [3, 5], cooldown: 8, do: {pose: {hand_in_hair: 1.6}}}
      hands_behind: {weight: 0.3, when: level is very high and body.seated is no, duration: [3, 5], cooldown: 25, do: {pose: {hands_behind_back: 1.6, coy: 0.6}}}
  saunter:  # past a weight of 3, a pose keeps its arms in a walk
    when: level > 0.6 and speed > 0.3 and speed < 2 and hands.full < 0.1
    fade: 0.6
    do: {pose: {hand_at_waist: 5}}
  close:
    when: distance is near
    fade: 0.5
    do: {face: {eyeBlink: 0.15, smile: 0.2}, pose: {lean_in: 0.3}, cues: {breathing: 22}}
  noticed:
    when: watched is high
    do: {face: {smile: 0.3, browOuterUp: 0.2}}
  advances:
    when: speed is not running
    mode: choose
    states:
      bide: {weight: 3, duration: [2, 5]}
      hold_back: {weight: 4, when: level is not high or in rebuffed, duration: [4, 8]}
      wink: {weight: 2, when: not in rebuffed, duration: [4, 7], cooldown: 15, do: {gesture: wink}}
      tuck_hair: {weight: 1.5, duration: [5, 8], cooldown: 20, do: {gesture: {name: tuck_hair, mirror: random}}}
      toss: {duration: [4, 7], cooldown: 20, do: {gesture: {name: toss_head, mirror: random}}}
      giggle: {when: not in rebuffed, duration: [5, 8], cooldown: 22, do: {gesture: giggle}}
      blow_kiss: {weight: 1.5, when: level is high and not in rebuffed, duration: [5, 8], cooldown: 30, do: {gesture: blow_kiss}}
      beckon: {weight: 2, when: has_target is yes and distance is far and not in rebuffed, duration: [5, 8], cooldown: 25, do: {gesture: beckon}}
      swoon: {weight: 3, when: in returned, duration: [5, 8], cooldown: 20, do: {gesture: hand_on_heart}}
      sigh: {weight: 3, when: in rebuffed, duration: [5, 8], cooldown: 15, do: {gesture: [sigh, shrug, scuff_foot]}}
