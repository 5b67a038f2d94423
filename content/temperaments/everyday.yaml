description: Takes offence, warms to whoever is kind, holds a grudge and calms down, by its traits.
variables:
  offence: {per: person, range: [0, 1], half_life: 20, description: what it feels now}
  resentment: {per: person, range: [0, 1], half_life: 600, description: what is left when that has passed}
  gladness: {per: person, range: [0, 1], half_life: 10}
  fondness: {per: person, range: [0, 1], half_life: 600}
outputs:
  sting:  # how much a slight hurts
    range: [0, 1]
    terms: {slight: {trimf: [0, 0.2, 0.4]}, real: {trimf: [0.35, 0.55, 0.75]}, deep: {trimf: [0.7, 0.9, 1]}}
  rancour:  # and how much of it stays
    range: [0, 0.6]
    terms: {little: {trimf: [0, 0.05, 0.1]}, some: {trimf: [0.2, 0.25, 0.3]}, much: {trimf: [0.45, 0.5, 0.55]}}
  warmth:  # how much a kindness pleases
    range: [0, 1]
    terms: {faint: {trimf: [0.05, 0.25, 0.45]}, real: {trimf: [0.35, 0.55, 0.75]}, glowing: {trimf: [0.6, 0.8, 1]}}
  cooling:  # what two seconds take off an offence, besides its fading
    range: [-0.08, 0]
    terms: {fast: {trimf: [-0.08, -0.06, -0.04]}, steady: {trimf: [-0.03, -0.02, -0.01]}, slow: {trimf: [-0.004, -0.002, 0]}}
rules:
  - if agreeableness is low or neuroticism is high then sting is deep
  - if agreeableness is medium and neuroticism is not low then sting is real
  - if agreeableness is high or neuroticism is low then sting is slight
  - if resentment is high then sting is deep
  - if fondness is high then sting is slight
  - if agreeableness is low then rancour is much
  - if agreeableness is medium then rancour is some
  - if agreeableness is high then rancour is little
  - if agreeableness is low or extraversion is low or resentment is not low then warmth is faint
  - if agreeableness is medium and resentment is low then warmth is real
  - if (agreeableness is high or extraversion is high or fondness is high) and resentment is low then warmth is glowing
  - if neuroticism is low then cooling is fast
  - if neuroticism is medium then cooling is steady
  - if neuroticism is high then cooling is slow
states:
  notice:
    mode: flow
    states:
      waiting:
      slighted: {do: {add: {offence: sting, resentment: rancour, fondness: -0.15, gladness: -1}}}
      struck: {do: {add: {offence: 1, resentment: 0.5, fondness: -0.5, gladness: -1}}}
      pleased: {do: {add: {gladness: warmth, fondness: 0.2, resentment: -0.05}}}
      appeased: {do: {add: {offence: -0.5, resentment: -0.15}}}
    transitions:  # a line that is both rude and kind is rude, since the first takes the whole share
      - {from: &any [waiting, slighted, struck, pleased, appeased], to: struck, on: {hit: true}}
      - from: *any
        to: slighted
        on:
          meant: true
          heard: [idiot, idiots, stupid, fool, moron, loser, ugly, pathetic, useless, worthless, coward, liar, jerk,
                  dumb, shut up, hate you, get lost, go away, you stink, you suck]
          gesture: [shake_fist, jab_finger, dismiss, thumbs_down, wave_away_smell, punch_left, punch_right, kick_left, kick_right]
      - {from: *any, to: appeased, on: {meant: true, heard: [sorry, forgive me, apologise, apologize, apologies, my fault]}}
      - from: *any
        to: pleased
        on:
          meant: true
          heard: [thanks, thank you, well done, bravo, lovely, wonderful, brilliant, beautiful, like you, love you, my friend]
          gesture: [wave, greet, bow, salute, clap, thumbs_up, hand_on_heart, blow_kiss, shake_hands,
                    hug, high_five, pat_shoulder]
          given: true
      - {from: "*", to: waiting, after: 0.1}
  offended:
    when: anyone.offence
    states:
      bristle: {when: neuroticism is not high or extraversion > 0.4, do: {mood: angry}}
      smart: {when: neuroticism is high and extraversion <= 0.4, do: {mood: sad}}
      calm_down:
        mode: sequence
        loop: true
        states:
          breathe: {duration: 1.9}
          let_go: {duration: 0.1, do: {add: {offence: cooling}}}
  glad:
    when: anyone.gladness
    do: {mood: happy}
  grudge:
    when: nearest.resentment is not low and nearest.distance is near
    do: {mood: {angry: 0.35}}
  liking:
    when: nearest.fondness is not low and nearest.resentment is low and nearest.distance is near
    do: {mood: {happy: 0.35}}
