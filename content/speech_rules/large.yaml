description: Size.
words: [big, bigger, biggest, huge, large, larger, largest, enormous, gigantic, giant, massive, vast, immense, wide, tall,
  colossal, everything, everyone, everybody, everywhere, whole, entire, so much, so many, loads, tons]
priority: 30
cooldown: 2
gesture: talk_big
beat: talk_beat
answer: listen_marvel
