description: "Cheek: the tongue stuck out."
muscles:
  tongueOut: 1
  jawOpen: 0.25
  mouthSmile: 0.4
  eyeSquint: 0.35
  browOuterUp: 0.3
  browInnerUp: 0.3
