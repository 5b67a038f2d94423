label: Angry
description: Simmers, boils over, and cools again. Someone close, or staring, brings it to the boil sooner.
outputs:
  heat:
    range: [0, 1]
    default: 0.5
    terms: {cold: {trimf: [0, 0.3, 0.6]}, hot: {trimf: [0.5, 1, 1]}}
rules:
  - if level is not high then heat is cold
  - if level is high then heat is hot with 0.6
  - if level is not low and (distance is near or watched is high or target.mood.angry is high) then heat is hot
do:
  face: {angry: 1}
  pose: {hunched: 0.35}
  gait: {energy: 1.1, bounce: 0.3, tension: 1, lean: 0.5, stride: 1.1, speed: 1.2}
  style: {tempo: 1.25, size: 1.05, weight: 0.6, tension: 0.9, directness: 1, rise: -0.2}
  cues: {blink_rate: 9, breathing: 24, breath_depth: 2, eye_contact: 0.95, saccades: 0.4, nodding: 1.6, gesturing: 1.4,
         speech_rate: 1.12, voice_pitch: 1}
states:
  temper:
    mode: flow
    initial: simmer
    states:
      simmer: {do: {face: {glare: 0.4}}}
      boil: {do: {face: {snarl: 0.7}, pose: {lean_in: 0.5}, cues: {breathing: 32}}}
      cool: {do: {face: {mouthPress: 0.4}, cues: {breathing: 18, breath_depth: 2.6}}}
    transitions:
      - {from: simmer, to: boil, when: heat is very hot, half_life: 3}
      - {from: simmer, to: boil, on: provoked}
      - {from: boil, to: cool, half_life: 2.5}
      - {from: cool, to: simmer, half_life: 3}
  stance:
    mode: choose
    fade: 0.25
    states:
      fists: {weight: 2, when: (level is not high or speed is not still) and body.seated is no, duration: [4, 8], do: {pose: {fists_clenched: 1.3}}}
      bristle: {weight: 2, when: level is very high and speed is still and body.seated is no, duration: [3, 6], do: {pose: {squared_up: 1.5}}}
      rigid: {weight: 3, when: level is very high and speed is still and body.seated is no, duration: [3, 6], do: {pose: {fists_down: 1.3}}}
      sit_tight: {weight: 3, when: body.seated is yes, duration: [4, 8], do: {pose: {braced: 1.3}}}
  attention:
    mode: choose
    states:
      stare: {weight: 5, duration: [3, 6], do: {gaze: target}}
      cannot_look: {when: time_in_mood is not fresh, duration: [1, 2], cooldown: 7, do: {gaze: away}}
      side_eye: {when: time_in_mood is not fresh, duration: [1, 2], cooldown: 9, do: {gaze: side}}
  square_up:
    when: distance is near
    do: {pose: {lean_in: 0.6}, face: {snarl: 0.3}}
  stare_back:
    when: watched is high
    do: {face: {glare: 0.35}, pose: {head_down: 0.25}}
  vent:
    when: speed is not running
    mode: choose
    states:
      seethe: {weight: 3, duration: [2, 4]}
      hold_back: {weight: 4, when: heat is cold, duration: [4, 8]}
      huff: {weight: 1.5, duration: [4, 7], cooldown: 14, do: {gesture: huff}}
      refuse: {duration: [4, 7], cooldown: 18, do: {gesture: shake_head}}
      dismiss: {duration: [4, 7], cooldown: 22, do: {gesture: {name: dismiss, mirror: random}}}
      crack_knuckles: {duration: [5, 8], cooldown: 35, do: {gesture: crack_knuckles}}
      tap_foot: {when: speed is still, duration: [5, 8], cooldown: 25, do: {gesture: tap_foot}}
      shake_fist: {weight: 3, when: heat is hot, duration: [4, 7], cooldown: 18, do: {gesture: shake_fist}}
      accuse: {weight: 3, when: heat is hot and (has_target is yes or watched is high), duration: [4, 7], cooldown: 15, do: {gesture: jab_finger}}
      stomp: {weight: 3, when: heat is hot and speed is still, duration: [4, 6], cooldown: 22, do: {gesture: {name: stomp, mirror: random}}}
