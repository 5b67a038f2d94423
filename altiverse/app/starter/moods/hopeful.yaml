# A mood. The folder gives the kind and the file's stem the name: ada.set_mood("hopeful").
# Open it with `altiverse studio`, change a number and save: the avatar follows at once.
label: Hopeful
description: Waits for good news, and brightens as it comes.

inputs:
  # The game feeds this one: ada.set(luck=8). Senses such as `distance` and `watched` need no declaring.
  luck:
    range: [0, 10]
    default: 6
    terms:                          # each word is true by degrees, from 0 to 1
      poor: {trapmf: [0, 0, 2, 7]}  # wholly true up to 2, and false from 7
      good: {trapmf: [3, 8, 10, 10]}

outputs:
  spirit:
    range: [0, 1]
    terms: {low: {trimf: [0, 0, 0.6]}, high: {trimf: [0.4, 1, 1]}}

rules:                              # every rule that is partly true has its say
  - if luck is poor then spirit is low
  - if luck is good or distance is near then spirit is high

do:                                 # for as long as the mood lasts; a number may be an output's name
  face: {eager: spirit}
  gait: {energy: spirit, bounce: spirit}

states:                             # side by side, each as far as its `when` is true
  drawn_in:
    when: distance is near
    do: {pose: {lean_in: 0.7}, gaze: target}
  passing_time:
    mode: choose                    # one at a time, drawn by weight
    states:
      wait: {weight: 2, duration: [2, 4]}
      look_out: {weight: 2, when: luck is good, duration: [3, 5], do: {pose: {expectant: 1}}}
      wish: {cooldown: 8, do: {gesture: make_a_wish}}
  news:
    mode: flow                      # a statechart: ada.send("good_news")
    states:
      none_yet:
      rejoice: {do: {gesture: hooray}}
    transitions:
      - {from: none_yet, to: rejoice, on: good_news}
      - {from: rejoice, to: none_yet, after: 4}
