description: Counting.
words: [three, third, thirdly]
priority: 22
gesture: talk_three
beat: talk_beat
