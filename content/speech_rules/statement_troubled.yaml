description: A listener feels for a speaker in trouble.
extends: statement
moods: [sad, fear]
answer: listen_worry
