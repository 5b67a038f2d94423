description: A wink and a kiss.
hidden: true
muscles:
  eyeBlinkLeft: 1
  browDownLeft: 0.3
  browOuterUpRight: 0.7
  mouthPucker: 1
  mouthSmile: 0.15
