description: Carry the item in hand to someone, and hold it out for them to take.
hidden: true
mode: sequence
do: {gaze: target}
states:
  approach: {do: {walk_to: between}}
  offer: {do: {reach: {at: between, seconds: 1.3}, answer: receive, face: {smile: 0.5}}}
  let_go: {duration: 0.2, do: {release: true, face: {smile: 0.5}}}
  withdraw: {do: {reach: none}}
