description: "Anger: action units 4, 5, 7 and 24."
muscles:
  browDown: 1
  eyeWide: 0.45
  eyeSquint: 0.55
  mouthPress: 0.7
  mouthFrown: 0.45
  mouthShrugLower: 0.25
  noseSneer: 0.2
  jawForward: 0.2
