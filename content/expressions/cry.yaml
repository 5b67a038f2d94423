description: "Weeping: action units 1, 4, 6, 15, 17 and 20."
muscles:
  browInnerUp: 1
  browDown: 0.25
  cheekSquint: 0.7
  eyeSquint: 0.7
  eyeBlink: 0.45
  mouthFrown: 1
  mouthStretch: 0.5
  mouthLowerDown: 0.3
  jawOpen: 0.18
  noseSneer: 0.1
