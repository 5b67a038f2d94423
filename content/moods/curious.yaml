label: Curious
description: Leans in, cocks its head, and thinks it over.
outputs:
  interest:
    range: [0, 1]
    default: 0.5
    terms: {idle: {trimf: [0, 0.3, 0.6]}, rapt: {trimf: [0.5, 1, 1]}}
rules:
  - if has_target is no and listening is no then interest is idle
  - if has_target is yes or listening is yes or openness is high then interest is rapt
do:
  face: {curious: 0.9}
  pose: {lean_in: interest}
  gait: {energy: 0.4, bounce: 0.75, lean: 0.6, clasp: -1, stride: 0.9, speed: 0.8}
  style: {tempo: 1.05, size: 0.92, weight: -0.4, directness: interest, rise: 0.2}
  cues: {blink_rate: 9, breathing: 13, breath_depth: 0.8, eye_contact: 0.8, saccades: 2, nodding: 1.8, speech_rate: 1.03, voice_pitch: 1}
states:
  ponder:
    mode: choose
    fade: 0.3
    states:
      take_in: {weight: 3, duration: [2, 5], do: {face: {eyeWide: 0.25}, pose: {head_tilt: 0.3}, gaze: target}}
      search: {weight: 3, when: interest is idle, duration: [2, 4], do: {gaze: around}}
      puzzle: {weight: 1.5, duration: [2, 3], cooldown: 5, do: {face: {skeptical: 0.5}, gaze: target}}
      work_it_out: {weight: 1.5, when: time_in_mood is not fresh, duration: [1.5, 3], cooldown: 7, do: {face: {thinking: 0.6}, gaze: up}}
      aha: {weight: 0.6, duration: [1, 1.5], cooldown: 15, do: {face: {raised_eyebrows: 0.7, smile: 0.4}, gaze: target}}
  stance:
    mode: choose
    fade: 0.35
    states:
      alert: {when: level is not high or speed is not still, duration: [4, 7], do: {pose: {head_tilt: 1}}}
      chin_in_hand: {weight: 2, when: level is very high and speed is still, duration: [4, 7], cooldown: 3, do: {pose: {pondering: 1.7}}}
      shade_eyes: {weight: 1.5, when: level is very high and speed is still and distance is far and body.seated is no, duration: [3, 5], cooldown: 12, do: {pose: {shading_eyes: 1.6}}}
      hands_behind: {weight: 2, when: level is very high and speed is still and body.seated is no, duration: [4, 7], do: {pose: {peering: 1.6}}}
      sit_forward: {weight: 2, when: level is very high and body.seated is yes, duration: [4, 7], do: {pose: {craning: 1.2}}}
  examine:
    when: distance is near
    fade: 0.5
    do: {pose: {lean_in: 0.5}, face: {eyeSquint: 0.3}}
  and_you:
    when: watched is high
    do: {face: {browOuterUp: 0.35, smile: 0.2}}
  investigate:
    when: speed is not running
    mode: choose
    states:
      observe: {weight: 3, duration: [3, 6]}
      muse: {weight: 3, when: level is not high, duration: [4, 8]}
      tilt: {weight: 2, duration: [4, 7], cooldown: 12, do: {gesture: {name: tilt_head, mirror: random}}}
      stroke_chin: {weight: 1.5, duration: [6, 9], cooldown: 22, do: {gesture: stroke_chin}}
      peer: {weight: 2.5, when: distance is far, duration: [6, 9], cooldown: 25, do: {gesture: peer}}
      scratch: {duration: [5, 8], cooldown: 30, do: {gesture: {name: scratch_head, mirror: random}}}
      i_see: {duration: [4, 7], cooldown: 18, do: {gesture: {name: nod, speed: 0.7}}}
      what_is_that: {when: has_target is yes, duration: [5, 8], cooldown: 30, do: {gesture: point}}
