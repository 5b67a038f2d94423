label: Celebrate
keywords: [celebrate, victory]
mode: sequence
do: {face: {happy: 0.6}}
states:
  pump: {do: {gesture: fist_pump}}
  cheer: {do: {gesture: cheer}}
  clap: {do: {gesture: clap, gaze: target}}
