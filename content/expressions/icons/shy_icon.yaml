description: A small tight smile under lowered eyes.
hidden: true
muscles:
  eyeLookInLeft: 0.8
  eyeLookOutRight: 0.8
  eyeLookDown: 0.7
  browInnerUp: 1
  mouthSmile: 0.35
  mouthPress: 0.6
  mouthRollLower: 0.5
  mouthRollUpper: 0.5
