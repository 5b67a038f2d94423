description: "Contempt: action units 12 and 14, on one side only."
muscles:
  mouthDimpleLeft: 0.9
  mouthSmileLeft: 0.5
  mouthPressRight: 0.3
  mouthFrownRight: 0.35
  mouthLeft: 0.15
  noseSneerLeft: 0.4
  eyeBlink: 0.25
  browOuterUpRight: 0.25
  mouthUpperUpLeft: 0.15
