description: Neither masculine nor feminine, with short blue hair and square glasses.
frame: 0
build: -0.5
height: 1.73
skin: "#dfae84"
jaw: -0.4
eyes: 0.4
eye_colour: "#a38a3c"
hair: short
hair_colour: "#477cb0"
glasses: square
outfit: tshirt
top_colour: "#ece6da"
accent_colour: "#d6604a"
bottom_colour: "#5b6446"
shoe_colour: "#c9593f"
