label: Swaying, to the right
extends: swaying
mirror: true
