# A sense of the game's own. Any mood can say "riches is high", and world.add_sense("riches", function) supplies it.
description: coins in its purse
range: [0, 100]           # it has the terms low, medium and high, and any that are given under `terms`
default: 50
