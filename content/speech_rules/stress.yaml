description: The hands keep time.
on: stress
priority: 0
gesture: [talk_offer, talk_chop, talk_open, talk_frame]
beat: talk_beat
