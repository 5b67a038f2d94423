label: Standing at ease, right foot forward
extends: at_ease
mirror: true
