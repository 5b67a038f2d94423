description: A buzz cut, a goatee and a navy suit.
frame: -1
build: 0.1
height: 1.86
skin: "#6e4631"
jaw: 0.2
nose: 0.9
lips: 0.9
eye_colour: "#5a3620"
hair: buzz
hair_colour: "#2e2826"
beard: goatee
outfit: suit
top_colour: "#34466b"
bottom_colour: "#34466b"
accent_colour: "#f0c04f"
shoe_colour: "#7a4a2e"
