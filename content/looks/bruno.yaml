description: A heavy build, a full beard and a green hoodie.
frame: -1
build: 0.8
height: 1.82
skin: "#f1c4a4"
jaw: 0.3
nose: 0.3
eyes: -0.4
eye_colour: "#4f88c2"
hair: short
hair_colour: "#bc522f"
beard: full
outfit: hoodie
top_colour: "#5a8a58"
bottom_colour: "#2e3038"
shoe_colour: "#e0a93e"
