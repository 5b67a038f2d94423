description: A listener is shouted at.
extends: exclamation
moods: [angry, disgusted]
answer: listen_frown
