description: "A knowing half smile."
muscles:
  mouthSmileLeft: 0.85
  mouthSmileRight: 0.1
  mouthDimpleLeft: 0.35
  mouthLeft: 0.15
  cheekSquintLeft: 0.45
  eyeSquint: 0.25
  browOuterUpRight: 0.45
  browDownLeft: 0.15
