description: "The left eye shut, with a lopsided smile: action unit 46."
muscles:
  eyeBlinkLeft: 1
  browDownLeft: 0.35
  browOuterUpRight: 0.4
  mouthSmileLeft: 0.85
  mouthSmileRight: 0.45
  cheekSquintRight: 0.15
  mouthLeft: 0.1
  browInnerUp: 0.2
