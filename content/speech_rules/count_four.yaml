description: Counting.
words: [four, fourth]
priority: 22
gesture: talk_four
beat: talk_beat
