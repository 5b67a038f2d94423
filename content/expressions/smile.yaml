description: "A warm, closed smile: action units 6 and 12."
muscles:
  mouthSmile: 0.8
  cheekSquint: 0.45
  eyeSquint: 0.15
  mouthDimple: 0.1
  browInnerUp: 0.25
  browOuterUp: 0.1
