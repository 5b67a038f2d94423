description: "Drooping lids and a slack jaw."
muscles:
  eyeBlinkLeft: 0.55
  eyeBlinkRight: 0.5
  browInnerUp: 0.45
  mouthFrown: 0.25
  jawOpen: 0.08
