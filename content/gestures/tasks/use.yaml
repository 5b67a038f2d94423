description: Walk to an item and touch its `use` handle.
hidden: true
mode: sequence
do: {gaze: target}
states:
  approach: {do: {walk_to: use}}
  reach: {do: {reach: use}}
  press: {duration: 0.2, do: {use: true}}
  withdraw: {do: {reach: none}}
