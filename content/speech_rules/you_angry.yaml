description: Anger points.
extends: you
moods: [angry]
gesture: talk_accuse
