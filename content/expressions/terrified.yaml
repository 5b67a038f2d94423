description: "A scream: fear with the jaw stretched, action unit 27."
muscles:
  browInnerUp: 1
  browOuterUp: 0.3
  browDown: 0.15
  eyeWide: 1
  mouthStretch: 1
  mouthFrown: 0.5
  mouthLowerDown: 0.5
  mouthUpperUp: 0.25
  jawOpen: 0.7
