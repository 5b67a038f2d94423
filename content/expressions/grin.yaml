description: "A wide smile that shows both rows of teeth."
muscles:
  mouthSmile: 1
  cheekSquint: 0.75
  eyeSquint: 0.3
  jawOpen: 0.05
  mouthUpperUp: 0.45
  mouthLowerDown: 0.5
  mouthStretch: 0.15
  browOuterUp: 0.15
  browInnerUp: 0.3
