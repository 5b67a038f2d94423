description: "Pain: action units 4, 6, 7, 9, 10, 20 and 43."
muscles:
  browDown: 0.65
  browInnerUp: 0.9
  cheekSquint: 0.9
  eyeSquint: 0.7
  eyeBlinkLeft: 0.85
  eyeBlinkRight: 0.65
  noseSneer: 0.6
  mouthUpperUp: 0.55
  mouthStretch: 0.85
  mouthLowerDown: 0.5
  mouthFrown: 0.35
