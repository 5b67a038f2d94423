# A compound gesture is a machine, as a mood is. In a sequence, each step lasts until its gesture ends.
label: Hooray
mode: sequence
states:
  realise: {duration: 0.5, do: {face: {surprised: 0.8}}}
  cheer: {do: {gesture: fist_pump, face: {grin: 0.8}}}
