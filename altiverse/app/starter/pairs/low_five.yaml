# A gesture for two: ada.pair("low_five", bob). With no `partner:`, both play the lead's part.
invitation: give you a low five
gap: 60
lead:
  duration: 2
  keys:
    - {time: 0.5, right: {at: shoulder, move: {down: 30, forward: 25}, palm: in, shape: flat}, face: {grin: 0.7}}
    - {time: 1.3}
contacts:
  - {lead: right hand, partner: right hand, from: 0.8, to: 1.0, ease: 0.25, move: {down: 30}}
