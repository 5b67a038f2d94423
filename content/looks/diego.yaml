description: A quiff and a red T-shirt.
frame: -0.9
height: 1.77
skin: "#cf986c"
jaw: 0.4
cheeks: -0.3
nose: -0.4
lips: 0.3
eye_colour: "#8a5a2b"
hair: quiff
hair_colour: "#483128"
outfit: tshirt
top_colour: "#c4503f"
bottom_colour: "#6784ab"
shoe_colour: "#33343c"
