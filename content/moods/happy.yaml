label: Happy
description: Smiles, stands tall, walks with a spring, and now and then cannot keep it in.
inputs:
  drinks:  # for a game to feed: ada.set(drinks=3)
    range: [0, 10]
    terms: {many: {trapmf: [1, 5, 10, 10]}}
outputs:
  energy:
    range: [0, 2]
    default: 1
    terms: {quiet: {trimf: [0.4, 0.8, 1.2]}, lively: {trimf: [0.8, 1.2, 1.6]}, elated: {trimf: [1.2, 1.6, 2]}}
rules:
  - if level is low or extraversion is low then energy is quiet
  - if level is not low then energy is lively
  - if level is high and (watched is high or target.mood.happy is high or drinks is many) then energy is elated
do:
  face: {smile: 0.7}
  pose: {proud: 0.5}
  gait: {energy: energy, bounce: 1.7, slump: -0.4, sway: 0.3, splay: 0.3, speed: 1.1}
  style: {tempo: 1.25, size: 1.25, weight: -0.7, tension: -0.2, rise: 0.7}
  cues: {breathing: 17, eye_contact: 0.7, nodding: 1.5, fidget: 1.4, gesturing: 1.4, speech_rate: 1.08, voice_pitch: 1.5}
states:
  beam:
    mode: choose
    fade: 0.3
    states:
      warm: {weight: 2, duration: [2, 4], do: {face: {smile: 0.3}}}
      wide: {weight: 3, when: level is not low, duration: [2, 5], do: {face: {happy: 0.6}}}
      grin: {weight: 2, when: level is high, duration: [1.5, 3], cooldown: 4, do: {face: {grin: 0.8}}}
      bright: {duration: [1, 2], cooldown: 6, do: {face: {happy: 0.4, raised_eyebrows: 0.5}}}
  stance:
    mode: choose
    fade: 0.35
    states:
      open: {weight: 2, when: level is not high or speed is not still, duration: [4, 8], do: {pose: {chin_up: 0.3}}}
      easy: {when: level is not high or speed is not still, duration: [4, 8], do: {pose: {head_tilt: 0.6}}}
      rock:
        weight: 4
        when: level is not low and speed is still and body.seated is no
        duration: [5, 10]
        mode: sequence
        loop: true
        states:
          left: {duration: [0.9, 1.3], fade: 0.3, do: {pose: {buoyant: 1}}}
          right: {duration: [0.9, 1.3], fade: 0.3, do: {pose: {buoyant_right: 1}}}
      sit_and_sway:
        weight: 4
        when: level is not low and body.seated is yes
        duration: [5, 10]
        mode: sequence
        loop: true
        states:
          left: {duration: [0.9, 1.3], fade: 0.3, do: {pose: {swaying: 1}}}
          right: {duration: [0.9, 1.3], fade: 0.3, do: {pose: {swaying_right: 1}}}
  attention:
    mode: choose
    states:
      share: {weight: 4, duration: [2, 5], do: {gaze: target}}
      wander: {weight: 2, duration: [2, 4], do: {gaze: none}}
      daydream: {when: watched is low and time_in_mood is not fresh, duration: [1, 2], cooldown: 12, do: {gaze: up}}
  draw_near:
    when: distance is near
    fade: 0.5
    do: {pose: {lean_in: 0.5}, face: {cheekSquint: 0.2}}
  play_up:
    when: watched is high
    do: {face: {happy: 0.25, browOuterUp: 0.2}}
  bubble_over:
    when: speed is not running
    mode: choose
    states:
      glow: {weight: 2, duration: [2, 5]}
      simmer: {weight: 4, when: level is not high, duration: [4, 8]}
      giggle: {duration: [5, 8], cooldown: 20, do: {gesture: giggle}}
      laugh: {when: level is not low, duration: [6, 9], cooldown: 25, do: {gesture: laugh}}
      clap: {duration: [5, 8], cooldown: 25, do: {gesture: clap}}
      bounce: {weight: 2, when: speed is still, duration: [4, 7], cooldown: 15, do: {gesture: bounce}}
      fist_pump: {weight: 2, when: energy is not quiet, duration: [5, 8], cooldown: 25, do: {gesture: {name: fist_pump, mirror: random}}}
      thumbs_up: {when: watched is not low, duration: [5, 8], cooldown: 30, do: {gesture: thumbs_up}}
      content_sigh: {weight: 0.7, duration: [5, 8], cooldown: 35, do: {gesture: hand_on_heart}}
      cheer: {weight: 2, when: level is high and speed is still, duration: [6, 9], cooldown: 40, do: {gesture: cheer}}
      dance: {weight: 1.5, when: level is high and speed is still and extraversion is not low, duration: [8, 11], cooldown: 45, do: {gesture: dance}}
