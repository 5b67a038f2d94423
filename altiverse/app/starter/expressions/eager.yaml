# An expression: ada.express("eager"). Muscles have the 52 ARKit names, and go from 0 to 1.
muscles:
  browInnerUp: 0.6
  browOuterUp: 0.4        # without Left or Right: both sides
  eyeWide: 0.3
  mouthSmile: 0.6
  mouthDimpleLeft: 0.3
