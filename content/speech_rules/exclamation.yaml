description: A listener is struck.
on: exclamation
priority: 5
answer: listen_marvel
