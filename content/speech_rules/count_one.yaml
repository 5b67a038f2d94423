description: Counting.
words: [one, first, firstly]
priority: 22
gesture: talk_one
beat: talk_beat
