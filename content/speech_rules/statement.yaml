description: A listener takes it in.
on: statement
priority: 0
answer: listen_nod
