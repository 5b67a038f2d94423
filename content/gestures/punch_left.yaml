label: Punch left
extends: punch_right
mirror: true
