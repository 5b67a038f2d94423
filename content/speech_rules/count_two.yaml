description: Counting.
words: [two, second, secondly, twice, both]
priority: 22
gesture: talk_two
beat: talk_beat
