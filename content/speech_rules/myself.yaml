description: The speaker.
words: [I, I'm, I've, I'll, I'd, me, my, mine, myself]
cooldown: 6
gesture: talk_me
