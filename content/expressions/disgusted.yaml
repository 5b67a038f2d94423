description: "Disgust: action units 9, 10, 15 and 16."
muscles:
  noseSneerLeft: 1
  noseSneerRight: 0.85
  mouthUpperUpLeft: 0.95
  mouthUpperUpRight: 0.55
  mouthFrown: 0.9
  mouthLowerDown: 0.25
  mouthShrugLower: 0.3
  cheekSquint: 0.6
  eyeSquintLeft: 0.8
  eyeSquintRight: 0.5
  browDownLeft: 0.45
  browDownRight: 0.2
  browInnerUp: 0.25
  jawOpen: 0.16
  tongueOut: 0.35
  mouthLeft: 0.15
