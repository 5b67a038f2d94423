# A pose, for moods to hold. Angles are in degrees, and it fits any humanoid.
extends: hands_behind_back  # starts from a built-in pose; keys merge, and null deletes one
spine: {bend: 5}
head: {nod: -8, tilt: 8}
