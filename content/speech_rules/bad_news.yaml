description: A listener is sorry.
words: [sorry, terrible, awful, dreadful, sad, died, dead, hurt, ill, sick, lost, afraid, scared]
answer: listen_worry
