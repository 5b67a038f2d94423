description: "A bob and a teal sweater: the look that an avatar has unless it is given another."
frame: 0.6
skin: "#eab897"
eye_colour: "#4f9a86"
hair: bob
hair_colour: "#7a462b"
outfit: sweater
top_colour: "#2f8a99"
