description: Set the item in hand down at a point.
hidden: true
mode: sequence
states:
  approach: {do: {walk_to: target, gaze: target}}
  lower: {do: {reach: target, gaze: target}}
  let_go: {duration: 0.15, do: {release: true, gaze: target}}
  rise: {do: {reach: none}}
