# A sense of the game's own. Any mood can say "luck is high", and world.add_sense("luck", function) supplies it.
description: how well things are going
range: [0, 100]           # it has the terms low, medium and high, and any that are given under `terms`
default: 50
