description: Is sure that something is there, and trusts nobody who comes near.
do:
  face: {worried: 0.7, eyeWide: 0.5}
  pose: {hunched: 0.8, guarded: 1.3}
  gait: {caution: 0.9, speed: 0.8}
  cues: {saccades: 3, breathing: 24}
states:
  back_off:
    when: nearest.distance is close
    do: {pose: lean_back, face: {skeptical: 0.6}, gaze: nearest}
  habits:
    mode: choose
    states:
      scan: {weight: 3, duration: [2, 4], do: {gaze: around}}
      look_behind: {weight: 2, cooldown: 6, do: {gesture: look_around}}
      whisper: {cooldown: 25, do: {say: ["Did you hear that?", "Something moved."]}}
