label: Farewell
keywords: [bye, goodbye, farewell, goodnight]
mode: sequence
do: {gaze: target}
states:
  thank: {do: {gesture: hand_on_heart}}
  wave: {do: {gesture: wave, face: {smile: 0.5, browInnerUp: 0.4}}}
