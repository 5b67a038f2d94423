label: Tired
description: Heavy lids and heavy limbs. Left alone, it nods off; company keeps it awake.
outputs:
  drowsiness:
    range: [0, 1]
    default: 0.5
    terms: {weary: {trimf: [0, 0.3, 0.6]}, asleep_on_its_feet: {trimf: [0.5, 1, 1]}}
rules:
  - if level is not high or watched is high or distance is near or speed is not still then drowsiness is weary
  - if level is high and watched is not high and speed is still then drowsiness is asleep_on_its_feet
do:
  face: {tired: 0.95}
  pose: {droop: 0.3}
  gait: {energy: 0.12, bounce: 0.35, slump: 0.45, lean: 0.6, drag: 1, width: 0.6, stride: 0.75, speed: 0.55}
  style: {tempo: 0.62, size: 0.75, weight: 1, tension: -0.9, directness: -0.5, rise: -0.7}
  cues: {blink_rate: 26, breathing: 9, breath_depth: 1.9, eye_contact: 0.25, saccades: 0.25, nodding: 0.3, fidget: 0.7, gesturing: 0.7,
         speech_rate: 0.78, voice_pitch: -1}
states:
  lids:
    mode: sequence
    loop: true
    states:
      open: {duration: [3, 7], fade: 0.5}
      sinking: {when: drowsiness is not weary, duration: [2, 3.5], fade: 0.8, do: {face: {eyeBlink: 0.55}, pose: {head_down: 0.6}}}
      forced_open: {duration: [0.8, 1.4], fade: 0.15, do: {face: {raised_eyebrows: 0.6}}}
  stance:
    mode: choose
    fade: 0.6
    states:
      sag: {weight: 2, duration: [4, 7], do: {pose: {sagging: 1}}}
      ache: {weight: 2, when: level is very high and speed is still and body.seated is no, duration: [4, 6], cooldown: 10, do: {pose: {aching_back: 1.6}}}
      spent: {weight: 3, when: level is very high and speed is still and hands.full is no and drowsiness is asleep_on_its_feet and body.seated is no, duration: [4, 7], cooldown: 12, do: {pose: {hands_on_knees: 1.6}}}
      loll: {weight: 4, when: level is very high and body.seated is yes, duration: [5, 8], do: {pose: {lolling: 1}}}
  attention:
    mode: choose
    states:
      unfocused: {weight: 3, duration: [3, 7], do: {gaze: ahead}}
      floor: {weight: 1, duration: [2, 5], do: {gaze: down}}
      make_an_effort: {weight: 5, when: watched is high or distance is near, duration: [2, 4], do: {gaze: target}}
  keep_awake:
    when: watched is high
    fade: 0.5
    do: {face: {browOuterUp: 0.4}, pose: {proud: 0.3}}
  lean_on:
    when: distance is near
    fade: 0.9
    do: {pose: {head_tilt: 0.6}}
  flag:
    when: speed is not running
    mode: choose
    states:
      sway: {weight: 3, duration: [3, 7]}
      cope: {weight: 3, when: level is not high, duration: [4, 8]}
      yawn: {weight: 3, duration: [7, 10], cooldown: 22, do: {gesture: yawn}}
      rub_eyes: {weight: 2.5, duration: [6, 9], cooldown: 25, do: {gesture: rub_eyes}}
      stretch: {when: speed is still, duration: [7, 10], cooldown: 45, do: {gesture: {name: stretch, style: 0.3}}}
      rub_neck: {duration: [6, 9], cooldown: 30, do: {gesture: {name: rub_neck, mirror: random}}}
      sigh: {duration: [5, 8], cooldown: 25, do: {gesture: sigh}}
      nod_off: {weight: 3, when: drowsiness is asleep_on_its_feet and time_in_mood is not fresh, duration: [7, 10], cooldown: 25, do: {gesture: nod_off}}
