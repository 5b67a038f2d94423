description: "Fear: action units 1, 2, 4, 5, 7, 20 and 26."
muscles:
  browInnerUp: 1
  browOuterUp: 0.2
  browDown: 0.2
  eyeWide: 1
  eyeSquint: 0.1
  mouthStretch: 0.85
  mouthFrown: 0.4
  mouthLowerDown: 0.4
  jawOpen: 0.26
