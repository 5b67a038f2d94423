description: Looks to a speaker who has just begun, or to the one who is to speak next.
hidden: true
mode: sequence
states:
  look: {duration: [1.6, 2.6], do: {gaze: target}}
