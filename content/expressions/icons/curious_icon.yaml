description: One brow up and the lips pursed.
hidden: true
muscles:
  browOuterUpLeft: 1
  browInnerUp: 0.3
  browDownRight: 0.5
  eyeWideLeft: 0.7
  eyeSquintRight: 0.3
  mouthPucker: 0.5
  mouthLeft: 0.4
