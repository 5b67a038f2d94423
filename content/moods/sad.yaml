label: Sad
description: Sinks, looks at the floor, and sighs. Tears come when it is strong and nobody is looking.
outputs:
  heaviness:
    range: [0, 1]
    default: 0.7
    terms: {bearable: {trimf: [0.3, 0.55, 0.8]}, crushing: {trimf: [0.7, 1, 1]}}
rules:
  - if level is not high or watched is high or distance is near then heaviness is bearable
  - if level is high and watched is not high then heaviness is crushing
do:
  face: {sad: 1}
  pose: {slumped: heaviness}
  gait: {energy: 0.05, bounce: 0.2, slump: 1, width: -0.2, stride: 0.8, speed: 0.55}
  style: {tempo: 0.65, size: 0.62, weight: heaviness, tension: -0.6, directness: -0.2, rise: -0.9}
  cues: {blink_rate: 11, breathing: 11, breath_depth: 1.5, eye_contact: 0.15, saccades: 0.4, nodding: 0.4, fidget: 0.5, gesturing: 0.7,
         speech_rate: 0.8, voice_pitch: -1.5}
states:
  ache:
    mode: choose
    fade: 0.5
    states:
      numb: {weight: 3, duration: [3, 6], do: {face: {eyeBlink: 0.15}}}
      pout: {weight: 2, duration: [2, 4], do: {face: {pout: 0.4}}}
      brimming: {weight: 2, when: heaviness is crushing, duration: [2, 4], cooldown: 6, do: {face: {cry: 0.45}}}
      pleading: {duration: [2, 4], do: {face: {browInnerUp: 0.4}}}
  stance:
    mode: choose
    fade: 0.45
    states:
      limp: {when: speed is not still, duration: [5, 9]}
      droop: {weight: 3, when: speed is still, duration: [5, 9], do: {pose: {dejected: 0.7}}}
      hold_self: {when: level is very high and speed is still, duration: [4, 7], cooldown: 15, do: {pose: {hug_self: 1.6, dejected: 2}}}
      hide: {weight: 3, when: level is very high and speed is still and heaviness is crushing and speaking is no and time_in_mood is not fresh, duration: [4, 7], cooldown: 15, do: {pose: {face_in_hands: 1.7}}}
  attention:
    mode: choose
    states:
      floor: {weight: 5, duration: [3, 7], do: {gaze: down}}
      nowhere: {weight: 2, duration: [2, 4], do: {gaze: ahead}}
      seek_comfort: {weight: 3, when: distance is near or watched is high, duration: [1, 2.5], cooldown: 4, do: {gaze: target}}
  brave_face:
    when: watched is high
    fade: 0.6
    do: {face: {mouthPress: 0.45, mouthShrugLower: 0.2}}
  comforted:
    when: distance is near
    fade: 0.8
    do: {pose: {head_tilt: 0.5}, face: {browInnerUp: 0.2}}
  grieve:
    when: speed is not running
    mode: choose
    states:
      endure: {weight: 3, duration: [3, 6]}
      hold_up: {weight: 3, when: level is not high, duration: [4, 9]}
      sigh: {weight: 2, duration: [6, 10], cooldown: 14, do: {gesture: sigh}}
      hang_head: {duration: [7, 11], cooldown: 25, do: {gesture: hang_head}}
      wipe_tear: {duration: [6, 10], cooldown: 25, do: {gesture: {name: wipe_tear, mirror: random}}}
      why: {duration: [5, 9], cooldown: 30, do: {gesture: {name: shake_head, speed: 0.85}}}
      cry: {weight: 1.5, when: heaviness is crushing and time_in_mood is not fresh, duration: [8, 12], cooldown: 35, do: {gesture: cry}}
      sob: {when: level is very high and time_in_mood is long, duration: [12, 15], cooldown: 70, do: {gesture: sob}}
