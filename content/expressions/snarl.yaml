description: "Rage, with the teeth bared: action units 4, 5, 9, 10 and 16."
muscles:
  browDown: 1
  eyeWide: 0.4
  eyeSquint: 0.4
  noseSneerLeft: 0.8
  noseSneerRight: 0.65
  mouthUpperUpLeft: 0.8
  mouthUpperUpRight: 0.6
  mouthLowerDown: 0.7
  mouthStretch: 0.35
  mouthFrown: 0.3
  jawOpen: 0.08
