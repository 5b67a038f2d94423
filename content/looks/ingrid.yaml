description: Tall, with long fair hair and a wine-red suit.
frame: 0.85
build: -0.4
height: 1.8
skin: "#f6d2ba"
jaw: 0.3
cheeks: -0.4
nose: -0.3
eye_colour: "#4f88c2"
lipstick: 0.6
hair: long
hair_colour: "#ecc27c"
outfit: suit
top_colour: "#8a3446"
bottom_colour: "#8a3446"
accent_colour: "#2c3550"
shoe_colour: "#33343c"
