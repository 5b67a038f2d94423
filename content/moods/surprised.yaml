label: Surprised
description: A jolt, then wide-eyed wonder that keeps coming back for another look.
outputs:
  shock:
    range: [0, 1]
    default: 0.6
    terms: {puzzled: {trimf: [0.2, 0.5, 0.8]}, stunned: {trimf: [0.7, 1, 1]}}
rules:
  - if time_in_mood is short or distance is near then shock is stunned
  - if time_in_mood is long or level is low then shock is puzzled
do:
  face: {surprised: shock, raised_eyebrows: 0.3}
  pose: {lean_back: 0.5}
  gait: {energy: 0.35, slump: -0.5, lean: -0.4, splay: 0.8, stride: 0.8, speed: 0.75}
  style: {tempo: 1.15, size: 1.1, weight: -0.6, tension: shock, rise: 0.6}
  cues: {blink_rate: 6, breathing: 21, breath_depth: 1.6, eye_contact: 0.85, saccades: 1.6, speech_rate: 1.05, voice_pitch: 2}
states:
  start:
    mode: sequence
    states:
      jolt: {when: level is not low, duration: 1.5, do: {gesture: gasp, face: {surprised: 0.5}}}
      aftermath: {}
  wonder:
    mode: choose
    fade: 0.15
    states:
      agape: {weight: 3, duration: [2, 4], do: {face: {jawOpen: 0.15, eyeWide: 0.3}}}
      oh: {weight: 2, duration: [1.5, 3], do: {face: {mouthFunnel: 0.35}}}
      baffled: {when: shock is puzzled, duration: [1.5, 3], cooldown: 5, do: {face: {confused: 0.4}}}
  stance:
    mode: choose
    states:
      rooted: {when: level is not high or speed is not still, duration: [3, 6], do: {pose: {taken_aback: 0.3}}}
      taken_aback: {weight: 4, when: level is very high and speed is still, duration: [3, 6], do: {pose: {taken_aback: 1.4}}}
      hands_on_head: {weight: 2, when: level is very high and speed is still and time_in_mood is not fresh, duration: [2.5, 4], cooldown: 10, do: {pose: {hands_on_head: 1.5}}}
      hand_on_chest: {when: level is very high, duration: [3, 5], cooldown: 10, do: {pose: {hand_on_chest: 1.6}}}
  attention:
    mode: choose
    states:
      stare: {weight: 5, duration: [2, 5], do: {gaze: target}}
      anyone_else: {when: time_in_mood is not fresh, duration: [1, 2], cooldown: 6, do: {gaze: around}}
  too_close:
    when: distance is near
    do: {pose: {lean_back: 0.6}}
  did_you_see:
    when: watched is high
    do: {face: {browInnerUp: 0.3, mouthSmile: 0.2}}
  disbelief:
    when: time_in_mood is not fresh and speed is not running
    mode: choose
    states:
      gape: {weight: 3, duration: [2, 5]}
      take_it_in: {weight: 3, when: level is not high, duration: [4, 8]}
      double_take: {weight: 1.5, duration: [4, 7], cooldown: 16, do: {gesture: {name: double_take, mirror: random}}}
      cheeks: {duration: [5, 8], cooldown: 22, do: {gesture: hands_to_cheeks}}
      gasp: {duration: [4, 7], cooldown: 25, do: {gesture: gasp}}
      no_way: {duration: [4, 7], cooldown: 20, do: {gesture: {name: shake_head, speed: 0.7}}}
      look_there: {when: has_target is yes, duration: [4, 7], cooldown: 25, do: {gesture: point}}
