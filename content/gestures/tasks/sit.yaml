description: Walk to a seat, turn round, and sit on it.
hidden: true
mode: sequence
states:
  approach: {do: {walk_to: seat}}
  settle: {do: {stance: sit}}
