description: A silver bun and round glasses.
frame: 0.8
build: 0.6
height: 1.6
skin: "#eab897"
cheeks: 0.5
lips: -0.4
eyes: -0.5
eye_colour: "#5f8f45"
lipstick: 0.3
lipstick_colour: "#d9667a"
hair: bun
hair_colour: "#bcbab9"
glasses: round
outfit: sweater
top_colour: "#8a3446"
bottom_colour: "#b39a72"
shoe_colour: "#7a4a2e"
