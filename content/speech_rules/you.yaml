description: Whoever is addressed.
words: [you, you're, you've, you'll, you'd, your, yours, yourself]
priority: 12
cooldown: 4
gesture: talk_you
beat: talk_beat
toward: listener
