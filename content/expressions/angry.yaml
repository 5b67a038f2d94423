description: "Anger: action units 4, 5, 7 and 24."
muscles:
  browDown: 1
  eyeWide: 0.35
  eyeSquint: 0.75
  mouthPress: 0.7
  mouthFrown: 0.6
  mouthShrugLower: 0.25
  noseSneer: 0.35
  jawForward: 0.2
