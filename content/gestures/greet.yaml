label: Greet
keywords: [greetings, welcome]
mode: sequence
do: {gaze: target}
states:
  notice: {duration: 0.35, do: {face: {raised_eyebrows: 0.9, smile: 0.4}, pose: {chin_up: 0.5}}}
  wave: {do: {gesture: wave, face: {smile: 0.6}}}
  acknowledge: {do: {gesture: nod, face: {smile: 0.7}}}
