# An action of the game's own. Any state can `do: {sparkle: {size: 2}}`; world.add_action("sparkle", handler) shows it.
description: a puff of sparks
options:
  colour: {choices: [gold, blue]}
  size: {range: [0, 3], default: 1}
