description: A listener nods along now and then.
on: stress
priority: -10
chance: 0.15
answer: listen_nod
