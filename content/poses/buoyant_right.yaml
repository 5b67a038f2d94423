label: Buoyant, to the right
extends: buoyant
mirror: true
