label: Bored
description: Slouches and looks anywhere else, and grows more impatient the longer it lasts.
outputs:
  impatience:
    range: [0, 4]
    default: 1.5
    terms: {listless: {trimf: [0, 1.2, 2.4]}, itching: {trimf: [2, 3.2, 4]}}
rules:
  - if time_in_mood is short or level is low then impatience is listless
  - if time_in_mood is long or listening is yes then impatience is itching
do:
  face: {bored: 0.95}
  pose: {droop: 0.15}
  gait: {energy: 0.7, bounce: 0.3, slump: -0.15, lean: -0.7, drag: 1, width: 0.5, stride: 1, speed: 0.62}
  style: {tempo: 0.8, size: 0.75, weight: 0.4, tension: -1, directness: -0.7, rise: -0.4}
  cues: {blink_rate: 22, breathing: 12, breath_depth: 1.4, eye_contact: 0.15, nodding: 0.3, fidget: impatience, gesturing: 0.7,
         speech_rate: 0.88, voice_pitch: -1}
states:
  glaze:
    mode: choose
    fade: 0.35
    states:
      blank: {weight: 4, duration: [3, 6]}
      purse: {duration: [1.5, 3], cooldown: 6, do: {face: {mouthLeft: 0.5, mouthPucker: 0.25}}}
      puff: {duration: [1, 2], cooldown: 12, do: {face: {cheekPuff: 0.6, browInnerUp: 0.2}}}
  stance:
    mode: choose
    fade: 0.4
    states:
      slouch: {when: level is not high or speed is not still, duration: [5, 9], do: {pose: {waiting: 0.9}}}
      arms_crossed: {weight: 3, when: level is very high and speed is still, duration: [7, 12], do: {pose: {fed_up: 1.7}}}
      prop_head: {weight: 2, when: level is very high and speed is still, duration: [4, 7], cooldown: 12, do: {pose: {cheek_in_hand: 1.7}}}
  amble:  # past a weight of 3, a pose keeps its arms in a walk
    when: level > 0.6 and speed > 0.3 and speed < 2 and hands.full < 0.1
    fade: 0.6
    do: {pose: {hands_in_pockets: 5}}
  attention:
    mode: choose
    states:
      stare: {weight: 2, duration: [2, 5], do: {gaze: ahead}}
      ceiling: {weight: 2, duration: [1.5, 3], cooldown: 5, do: {gaze: up}}
      anything: {weight: 2, duration: [3, 5], do: {gaze: around}}
      elsewhere: {weight: 2, duration: [2, 4], do: {gaze: away}}
      pretend: {weight: 5, when: watched is high, duration: [1, 2], cooldown: 3, do: {gaze: target}}
  polite:
    when: watched is high
    fade: 0.4
    do: {face: {raised_eyebrows: 0.3, mouthPress: 0.3}}
  edge_away:
    when: distance is near
    fade: 0.6
    do: {pose: {lean_back: 0.5}}
  kill_time:
    when: speed is not running
    mode: choose
    states:
      wait: {weight: 3, duration: [3, 6]}
      drift: {weight: 3, when: level is not high, duration: [4, 8]}
      sigh: {duration: [5, 8], cooldown: 18, do: {gesture: sigh}}
      check_watch: {weight: 3, duration: [5, 8], cooldown: 22, do: {gesture: check_watch}}
      nails: {duration: [6, 9], cooldown: 28, do: {gesture: {name: inspect_nails, mirror: random}}}
      yawn: {weight: 0.4, duration: [6, 9], cooldown: 40, do: {gesture: yawn}}
      tap_foot: {weight: 2, when: (impatience is itching or level is high) and speed is still, duration: [5, 8], cooldown: 18, do: {gesture: tap_foot}}
