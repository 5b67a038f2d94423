description: Looks to the one who is to answer, as a line ends.
hidden: true
mode: sequence
states:
  look: {duration: [2, 2.6], do: {gaze: target}}
