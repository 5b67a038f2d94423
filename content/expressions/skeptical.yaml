description: "One brow up and one down."
muscles:
  browOuterUpLeft: 1
  browDownRight: 0.7
  eyeSquintRight: 0.6
  eyeBlinkRight: 0.12
  mouthPress: 0.35
  mouthRight: 0.25
  mouthFrownLeft: 0.35
  mouthDimpleRight: 0.3
