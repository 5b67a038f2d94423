description: "Happiness, with the lips parted: action units 6, 12 and 25."
muscles:
  mouthSmile: 0.95
  cheekSquint: 0.65
  eyeSquint: 0.2
  jawOpen: 0.14
  mouthUpperUp: 0.25
  mouthLowerDown: 0.2
  browOuterUp: 0.25
  browInnerUp: 0.35
