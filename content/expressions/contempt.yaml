description: "Contempt: action units 12 and 14, on one side only."
muscles:
  mouthDimpleLeft: 0.9
  mouthSmileLeft: 0.4
  mouthPressRight: 0.3
  mouthFrownRight: 0.2
  mouthLeft: 0.15
  noseSneerLeft: 0.25
  eyeBlink: 0.25
  browOuterUpRight: 0.25
