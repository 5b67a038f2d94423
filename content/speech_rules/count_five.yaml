description: Counting.
words: [five, fifth]
priority: 22
gesture: talk_five
beat: talk_beat
