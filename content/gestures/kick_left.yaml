label: Kick left
extends: kick_right
mirror: true
