description: Open palms ask, and a listener thinks.
on: question
priority: 25
gesture: talk_ask
answer: listen_ponder
