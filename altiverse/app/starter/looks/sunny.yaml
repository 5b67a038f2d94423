# A look for the built-in avatar: world.spawn("Ada", look="sunny").
hair: curly
hair_colour: "#483128"    # a colour needs its quotes
skin: "#b98158"
outfit: hoodie
top_colour: "#e0a93e"
