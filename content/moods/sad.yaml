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
  face: {sad: 0.85}
  pose: {slumped: heaviness}
  gait: {energy: 0.05, bounce: 0.2, slump: 1, width: -0.2, stride: 0.8, speed: 0.55}
  style: {tempo: 0.65, size: 0.62, weight: heaviness, tension: -0.6, directness: -0.2, rise: -0.9}
  cues: {blink_rate: 11, breathing: 11, breath_depth: 1.5, eye_contact: 0.15, saccades: 0.4, nodding: 0.4, fidget: 0.5, gesturing: 0.7}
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
      limp: {weight: 3, duration: [6, 11]}
      droop: {weight: 2, duration: [6, 11], do: {pose: {droop: 0.6}}}
      hold_self: {weight: 2, when: level is very high, duration: [7, 12], cooldown: 15, do: {pose: {hug_self: 1.6}}}
      hold_arm: {when: level is very high, duration: [6, 10], cooldown: 15, do: {pose: {guarded: 1.4}}}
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
      scuff: {when: speed is still, duration: [6, 9], cooldown: 30, do: {gesture: scuff_foot}}
      cry: {weight: 1.5, when: heaviness is crushing and time_in_mood is not fresh, duration: [8, 12], cooldown: 35, do: {gesture: cry}}
      sob: {when: level is very high and time_in_mood is long, duration: [12, 15], cooldown: 70, do: {gesture: sob}}
