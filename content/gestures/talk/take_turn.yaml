description: Looks away to find the words, at the start of a long line.
hidden: true
mode: sequence
states:
  think: {duration: [0.7, 1.1], do: {gaze: side}}
  address: {duration: [1, 1.6], do: {gaze: target}}
