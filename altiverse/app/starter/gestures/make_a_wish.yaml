# A gesture of key poses: ada.play("make_a_wish"). Each key keeps what it does not mention from the one before.
label: Make a wish
keywords: [wish]          # words in chat that play it
layer: upper_body         # the legs go on walking
duration: 2.6             # by then the body is back at rest
markers: {wished: 1.2}    # the game gets a Marker event
keys:
  - time: 0.6
    right: {at: heart, shape: flat}
    head: {nod: 10}
    face: {eyes_closed: 1, smile: 0.4}
  - {time: 1.8, head: {nod: -8, tilt: 6}, face: {eager: 1}}
