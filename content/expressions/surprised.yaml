description: "Surprise: action units 1, 2, 5 and 26."
muscles:
  browInnerUp: 0.8
  browOuterUp: 1
  eyeWide: 0.9
  jawOpen: 0.55
  mouthFunnel: 0.25
  mouthPucker: 0.15
