description: A cocked brow over a wolfish grin.
hidden: true
muscles:
  browOuterUpLeft: 1
  browDownRight: 0.7
  eyeBlink: 0.25
  mouthSmileLeft: 1
  mouthSmileRight: 0.55
  mouthUpperUpLeft: 0.6
  mouthLowerDown: 0.4
  mouthLeft: 0.25
  jawOpen: 0.1
