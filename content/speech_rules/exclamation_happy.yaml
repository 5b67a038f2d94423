description: A listener shares in delight.
extends: exclamation
moods: [happy]
answer: listen_smile
