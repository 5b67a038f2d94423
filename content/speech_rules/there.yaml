description: A place.
words: [over there, up there, down there, out there, right there, back there, that way, that one, yonder]
priority: 35
gesture: talk_there
toward: there
