description: Joy and pride use both hands more.
extends: stress
moods: [happy, confident, surprised]
gesture: [talk_open, talk_frame, talk_open, talk_offer]
