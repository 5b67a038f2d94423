description: Walk to an item, take hold of its grip, and straighten up.
hidden: true
mode: sequence
states:
  approach: {do: {walk_to: grip, gaze: target}}
  reach: {do: {reach: grip, gaze: target}}
  grasp: {duration: 0.15, do: {grab: true}}
  lift: {do: {reach: none}}
