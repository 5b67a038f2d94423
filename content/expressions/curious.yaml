description: "Interest: open eyes, and one brow higher than the other."
muscles:
  browInnerUp: 0.4
  browOuterUpLeft: 0.85
  browOuterUpRight: 0.35
  eyeWide: 0.35
  mouthSmile: 0.15
  mouthPucker: 0.12
  jawOpen: 0.05
