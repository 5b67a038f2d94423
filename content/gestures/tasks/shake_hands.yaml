description: A handshake made of steps, which packs may extend. `Avatar.shake_hands` uses pairs/shake_hands.yaml.
hidden: true
mode: sequence
do: {gaze: target, face: {smile: 0.7}}
states:
  approach: {do: {walk_to: between}}
  offer: {do: {reach: {at: between, seconds: 1.1}, answer: shake_hands_back}}
  up: {do: {reach: {at: between, up: 5, seconds: 0.2}}}
  down: {do: {reach: {at: between, up: -5, seconds: 0.2}}}
  up_again: {do: {reach: {at: between, up: 4, seconds: 0.2}}}
  down_again: {do: {reach: {at: between, up: -3, seconds: 0.35}}}
  withdraw: {do: {reach: none, gesture: nod}}
