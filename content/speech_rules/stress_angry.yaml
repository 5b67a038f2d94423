description: Anger chops and hammers.
extends: stress
moods: [angry]
gesture: [talk_fist, talk_chop, talk_frame]
