label: Afraid
description: Starts, scans the room and trembles; cowers when what it fears is close.
outputs:
  panic:
    range: [0, 1]
    default: 0.4
    terms: {uneasy: {trimf: [0, 0.2, 0.5]}, scared: {trimf: [0.2, 0.5, 0.8]}, terrified: {trimf: [0.6, 1, 1]}}
rules:
  - if level is low then panic is uneasy
  - if level is not low and distance is far then panic is scared
  - if level is high and (distance is near or crowding is high or neuroticism is high) then panic is terrified
  - if level is not low and distance is near then panic is scared with 0.4
do:
  face: {fear: 0.9}
  pose: {hunched: 0.7}
  gait: {energy: 0.25, bounce: 0.2, caution: 1, stride: 0.75, speed: 1.15}
  style: {tempo: 1.3, size: 0.65, weight: -0.4, tension: 1, directness: -0.3, rise: -0.3}
  cues: {blink_rate: 30, breathing: 34, breath_depth: 1.3, eye_contact: 0.3, saccades: 3, fidget: 2, gesturing: 0.8,
         speech_rate: 1.2, voice_pitch: 2}
states:
  alarm:
    mode: flow
    initial: braced
    states: {braced: {}, jolt: {do: {gesture: flinch, face: {terrified: 0.6}}}}
    transitions:
      - {from: braced, to: jolt, on: startled}
      - {from: braced, to: jolt, when: time_in_mood < 0.5 and level > 0.4}
      - {from: jolt, to: braced, after: 1.2}
  dread:
    mode: choose
    fade: 0.15
    states:
      frozen: {weight: 2, duration: [1.5, 3], do: {face: {eyeWide: 0.3}}}
      worried: {weight: 2, duration: [1.5, 3], do: {face: {worried: 0.4}}}
      aghast: {weight: 3, when: panic is not uneasy, duration: [1, 2], cooldown: 3, do: {face: {terrified: 0.6}}}
  stance:
    mode: choose
    fade: 0.2
    states:
      shrink: {when: level is not high or speed is not still, duration: [2, 4], do: {pose: {lean_back: 0.4}}}
      recoil: {weight: 2, when: level is very high, duration: [3, 6], do: {pose: {recoil: 1.5}}}
      cringe: {weight: 4, when: level is very high and speed is still, duration: [4, 7], do: {pose: {cringing: 1.6}}}
      cower: {weight: 12, when: panic is terrified and speed is still, duration: [3, 5], cooldown: 3, do: {pose: {cower: 1.8}}}
  attention:
    mode: choose
    states:
      fixate: {weight: 4, duration: [1, 3], do: {gaze: target}}
      scan: {weight: 3, when: distance is far, duration: [1.5, 3], do: {gaze: around}}
      way_out: {duration: [0.6, 1.2], cooldown: 3, do: {gaze: side}}
  back_off:
    when: distance is near
    do: {pose: {lean_back: 0.6}, face: {terrified: 0.4}}
  exposed:
    when: watched is high
    do: {face: {mouthStretch: 0.3, eyeWide: 0.2}, cues: {breathing: 42}}
  nerves:
    when: time_in_mood is not fresh and speed is not running
    mode: choose
    states:
      hold_breath: {weight: 2, duration: [1.5, 3.5]}
      steady: {weight: 4, when: panic is uneasy, duration: [4, 8]}
      tremble: {weight: 2, duration: [4, 6], cooldown: 10, do: {gesture: tremble}}
      look_around: {weight: 1.5, duration: [4, 7], cooldown: 14, do: {gesture: {name: look_around, speed: 1.1, mirror: random}}}
      wring_hands: {weight: 1.5, duration: [5, 8], cooldown: 18, do: {gesture: wring_hands}}
      flinch: {duration: [3, 6], cooldown: 20, do: {gesture: {name: flinch, mirror: random}}}
      gasp: {duration: [4, 6], cooldown: 25, do: {gesture: gasp}}
      shield: {weight: 2, when: panic is not uneasy, duration: [4, 7], cooldown: 18, do: {gesture: {name: shield_face, style: 0.7}}}
