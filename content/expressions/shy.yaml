description: "A smile held back, with lowered eyes."
muscles:
  mouthSmileLeft: 0.55
  mouthSmileRight: 0.42
  mouthPress: 0.4
  mouthRollLower: 0.2
  cheekSquint: 0.3
  browInnerUp: 0.55
  eyeLookDown: 0.3
  eyeBlink: 0.12
