label: Confident
description: Takes up room, holds a gaze, and is in no hurry. An audience brings out the swagger.
outputs:
  swagger:
    range: [0, 1]
    default: 0.5
    terms: {assured: {trimf: [0, 0.35, 0.7]}, showy: {trimf: [0.5, 1, 1]}}
rules:
  - if watched is not high or level is not high or agreeableness is high then swagger is assured
  - if level is high and (watched is high or crowding is not low) then swagger is showy
do:
  face: {smirk: 0.5, smile: 0.2}
  pose: {proud: 1, planted: 1}
  gait: {energy: 0.65, bounce: 0.45, slump: -0.8, sway: swagger, width: 0.8, stride: 1.15}
  style: {tempo: 0.92, size: 1.3, weight: 0.4, tension: -0.2, directness: 0.8, rise: 0.4}
  cues: {blink_rate: 10, breathing: 11, breath_depth: 1.5, eye_contact: 0.9, saccades: 0.5, fidget: 0.4, gesturing: 1.2,
         speech_rate: 0.96, voice_pitch: -0.5}
states:
  poise:
    mode: choose
    fade: 0.4
    states:
      level: {weight: 3, duration: [3, 6]}
      amused: {weight: 2, duration: [2, 4], do: {face: {smirk: 0.4, browOuterUpLeft: 0.4}}}
      pleased: {duration: [2, 4], do: {face: {smile: 0.4}}}
  stance:
    mode: choose
    fade: 0.35
    states:
      tall: {when: level is not high or speed is not still, duration: [4, 7], do: {pose: {chin_up: 0.5}}}
      hands_on_hips: {weight: 5, when: level is very high and body.seated is no, duration: [9, 15], do: {pose: {hands_on_hips: 1.7, chin_up: 0.5}}}
      hands_behind: {when: level is very high and body.seated is no, duration: [4, 6], cooldown: 25, do: {pose: {hands_behind_back: 1.6, chin_up: 0.6}}}
      sit_tall: {weight: 3, when: level is very high and body.seated is yes, duration: [6, 10], do: {pose: {chin_up: 0.6}}}
      sit_back: {weight: 3, when: level is very high and body.seated is yes and hands.full is no and speaking is no, duration: [6, 10], cooldown: 10, do: {pose: {lounging: 1.6}}}
  attention:
    mode: choose
    states:
      hold: {weight: 5, duration: [4, 7], do: {gaze: target}}
      survey: {when: time_in_mood is not fresh, duration: [2, 4], cooldown: 8, do: {gaze: around}}
  stand_ground:
    when: distance is near
    fade: 0.5
    do: {pose: {chin_up: 0.5}, face: {eyeSquint: 0.2}}
  hold_court:
    when: watched is high
    fade: 0.4
    do: {face: {smile: 0.3}}
  show_it:
    when: speed is not running
    mode: choose
    states:
      be_still: {weight: 4, duration: [4, 8]}
      no_need: {weight: 2, when: level is not high, duration: [4, 8]}
      nod: {weight: 1.5, duration: [5, 8], cooldown: 15, do: {gesture: {name: nod, speed: 0.75}}}
      loosen: {duration: [6, 9], cooldown: 25, do: {gesture: roll_shoulders}}
      dust_off: {duration: [6, 9], cooldown: 30, do: {gesture: {name: dust_shoulder, mirror: random}}}
      toss: {duration: [5, 8], cooldown: 25, do: {gesture: toss_head}}
      thumbs_up: {weight: 0.7, duration: [5, 8], cooldown: 35, do: {gesture: thumbs_up}}
      knuckles: {when: swagger is showy, duration: [6, 9], cooldown: 40, do: {gesture: crack_knuckles}}
