description: Turn to someone who offers something, and hold out a hand.
hidden: true
mode: sequence
do: {gaze: target, face: {raised_eyebrows: 0.4}}
states:
  turn: {do: {walk_to: between}}
  take: {do: {reach: {at: between, seconds: 0.9}}}
  thank: {do: {reach: none, gesture: nod, face: {smile: 0.6}}}
