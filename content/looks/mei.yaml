description: A ponytail and a rose hoodie.
frame: 0.9
build: -0.3
height: 1.62
skin: "#f1c4a4"
jaw: -0.3
cheeks: 0.4
nose: 0.4
eyes: 0.3
eye_colour: "#5a3620"
hair: ponytail
hair_colour: "#2e2826"
outfit: hoodie
top_colour: "#df8f94"
bottom_colour: "#787c86"
shoe_colour: "#ece8e0"
