label: Disgusted
description: Wrinkles its nose, leans away, and can hardly look.
outputs:
  nausea:
    range: [0, 1]
    default: 0.5
    terms: {distaste: {trimf: [0, 0.3, 0.6]}, revulsion: {trimf: [0.5, 1, 1]}}
rules:
  - if level is not high and distance is far then nausea is distaste
  - if level is high then nausea is revulsion with 0.6
  - if distance is near or crowding is high then nausea is revulsion
do:
  face: {disgusted: 0.9}
  pose: {lean_back: nausea}
  gait: {energy: 0.3, slump: -0.2, tension: 0.2, lean: -0.5, recoil: 1, stride: 0.85, speed: 0.9}
  style: {tempo: 0.95, size: 0.8, weight: -0.2, tension: nausea, directness: -0.4}
  cues: {blink_rate: 24, breathing: 10, breath_depth: 0.5, eye_contact: 0.2, speech_rate: 0.9, voice_pitch: -1}
states:
  grimace:
    mode: choose
    fade: 0.25
    states:
      wrinkle: {weight: 3, duration: [2, 4], do: {face: {noseSneer: 0.3}}}
      curl: {weight: 2, duration: [1.5, 3], do: {face: {mouthUpperUpLeft: 0.4, mouthLeft: 0.2}}}
      queasy: {when: nausea is revulsion, duration: [1, 2], cooldown: 6, do: {face: {mouthFrown: 0.4, eyeSquint: 0.4}}}
  stance:
    mode: choose
    fade: 0.3
    states:
      stiff: {when: speed is not still, duration: [3, 6], do: {pose: {chin_up: 0.4}}}
      turn_aside: {when: level is not high and speed is still, duration: [3, 6], do: {pose: {averted: 0.8}}}
      squeamish: {weight: 2, when: level is very high and speed is still, duration: [3, 6], do: {pose: {squeamish: 1.5}}}
      ward_off: {weight: 4, when: level is very high and speed is still and speaking is no, duration: [3, 6], do: {pose: {warding_off: 1.6}}}
  attention:
    mode: choose
    states:
      cannot_help_it: {weight: 2, duration: [1, 2], do: {gaze: target}}
      avert: {weight: 3, when: time_in_mood is not fresh, duration: [2, 4], do: {gaze: away}}
      askance: {weight: 2, duration: [1.5, 3], do: {gaze: side}}
  keep_off:
    when: distance is near
    do: {pose: {lean_back: 0.5}, face: {eyeSquint: 0.3}}
  sneer:
    when: watched is high
    do: {face: {contempt: 0.4}}
  reject:
    when: speed is not running
    mode: choose
    states:
      bear_it: {weight: 3, duration: [2, 5]}
      put_up_with_it: {weight: 3, when: nausea is distaste, duration: [4, 8]}
      fan: {weight: 2.5, duration: [5, 8], cooldown: 14, do: {gesture: wave_away_smell}}
      shudder: {weight: 1.5, duration: [4, 7], cooldown: 16, do: {gesture: shudder}}
      refuse: {duration: [4, 7], cooldown: 20, do: {gesture: shake_head}}
      dismiss: {duration: [4, 7], cooldown: 22, do: {gesture: {name: dismiss, mirror: random}}}
      thumbs_down: {weight: 0.7, duration: [5, 8], cooldown: 40, do: {gesture: thumbs_down}}
      gag: {weight: 2, when: nausea is revulsion, duration: [5, 8], cooldown: 30, do: {gesture: gag}}
