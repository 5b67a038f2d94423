description: No, not and never.
words: ["no", not, never, nothing, nobody, none, nowhere, neither, nope, cannot, can't, don't, doesn't, didn't, won't, wouldn't,
  isn't, aren't, wasn't, weren't, haven't, hasn't, shouldn't, couldn't, mustn't, impossible, no one]
priority: 20
cooldown: 2.5
gesture: talk_no
beat: talk_beat
