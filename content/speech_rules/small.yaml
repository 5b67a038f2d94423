description: Size.
words: [small, smaller, smallest, tiny, tiniest, little, minuscule, narrow, thin, slight, slightly, barely, a bit, a pinch]
priority: 30
cooldown: 2
gesture: talk_tiny
beat: talk_beat
