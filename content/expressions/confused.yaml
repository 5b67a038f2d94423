description: "Uneven brows and a slack, crooked mouth."
muscles:
  browInnerUp: 0.55
  browDownLeft: 0.7
  browOuterUpRight: 0.5
  eyeSquintLeft: 0.45
  mouthUpperUpLeft: 0.3
  mouthFrown: 0.35
  mouthLeft: 0.2
  jawOpen: 0.07
