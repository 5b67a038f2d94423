description: Long dark hair, a plum top and a dark skirt.
frame: 1
height: 1.66
skin: "#b98158"
jaw: -0.5
nose: -0.5
lips: 0.5
eyes: 0.2
eye_colour: "#8a5a2b"
lipstick: 0.5
hair: long
hair_colour: "#362925"
outfit: dress
top_colour: "#7d5a9e"
bottom_colour: "#2e3038"
accent_colour: "#f0c04f"
shoe_colour: "#33343c"
