label: Holding in the left hand
extends: hold_right
mirror: true
