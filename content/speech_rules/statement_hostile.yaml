description: A listener draws back from ill feeling.
extends: statement
moods: [angry, disgusted]
answer: listen_frown
