label: Calm
description: At ease. It runs on whatever the other moods leave.
inputs:
  drinks:  # for a game to feed: ada.set(drinks=3)
    range: [0, 10]
    terms: {many: {trapmf: [1, 5, 10, 10]}}
outputs:
  restlessness:
    range: [0, 2.5]
    default: 1
    terms: {settled: {trimf: [0, 0.8, 1.6]}, restless: {trimf: [1, 1.8, 2.5]}}
rules:
  - if time_in_mood is short or listening is yes then restlessness is settled
  - if time_in_mood is long and listening is no then restlessness is restless
  - if crowding is high then restlessness is restless
do: {face: {content: 0.2}, cues: {fidget: restlessness}}
states:
  stand:
    mode: choose
    fade: 0.45
    states:
      easy: {weight: 4, duration: [7, 14]}
      hands_behind: {when: level is very high and time_in_mood is long and body.seated is no, duration: [8, 15], cooldown: 30, do: {pose: {hands_behind_back: 1.3}}}
      hands_clasped: {when: level is very high and body.seated is no and time_in_mood is long, duration: [8, 15], cooldown: 30, do: {pose: {hands_clasped: 1.3}}}
      hand_on_hip: {when: level is very high and time_in_mood is long and extraversion is not low and body.seated is no, duration: [6, 12], cooldown: 30, do: {pose: {hand_on_hip: 1.3}}}
  footing:
    mode: choose
    fade: 0.05
    states:
      left_ahead: {duration: [20, 50], do: {pose: {at_ease: 1.5}}}
      right_ahead: {duration: [20, 50], do: {pose: {at_ease_right: 1.5}}}
  acknowledge:
    when: watched is high
    fade: 0.4
    do: {face: {smile: 0.25}, cues: {eye_contact: 0.6}}
  make_room:
    when: has_target is yes and distance is close or crowding is very high
    fade: 0.5
    do: {pose: {lean_back: 0.4}}
  upright:
    when: conscientiousness is high
    do: {pose: {proud: 0.6}}
  slouch:
    when: conscientiousness is low
    do: {pose: {droop: 0.4}, gait: {slump: 0.3}}
  tipsy:
    when: drinks is many
    fade: 1
    do: {face: {content: 0.7, eyeBlink: 0.2}, pose: {head_tilt: 0.5}, gait: {sway: 1}}
  alarm:
    mode: flow
    initial: unaware
    states: {unaware: {}, startled: {do: {gesture: flinch, face: {surprised: 0.8}}}}
    transitions:
      - {from: unaware, to: startled, on: startled}
      - {from: startled, to: unaware, after: 1}
  pass_time:
    when: time_in_mood is long and speed is still and speaking is no and listening is no
    mode: sequence  # the rest comes first, or else all who arrived together would stir at one instant
    loop: true
    states:
      rest: {duration: [1, 32]}
      stir:
        mode: choose
        states:
          look_round: {cooldown: 30, do: {gesture: look_around}}
          loosen: {cooldown: 50, do: {gesture: roll_shoulders}}
          rub_neck: {cooldown: 50, do: {gesture: {name: rub_neck, mirror: random}}}
          scratch: {cooldown: 60, do: {gesture: {name: scratch_head, mirror: random}}}
          tidy_hair: {cooldown: 60, do: {gesture: {name: tuck_hair, mirror: random}}}
          tilt: {cooldown: 25, do: {gesture: {name: tilt_head, mirror: random}}}
