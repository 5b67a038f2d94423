# A speech rule says what the hands do on some words, and how a listener answers: ada.say("I wish it would rain").
words: [wish, hope, if only]
gesture: talk_open        # its `stroke` marker lands on the word
answer: listen_smile      # a listener's gesture
priority: 15              # above "I", which has 10
cooldown: 4
