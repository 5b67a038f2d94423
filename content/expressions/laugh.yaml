description: "Laughing, with the eyes nearly shut."
muscles:
  mouthSmile: 1
  cheekSquint: 0.9
  eyeSquint: 0.6
  eyeBlink: 0.3
  jawOpen: 0.5
  mouthUpperUp: 0.4
  mouthLowerDown: 0.2
  browInnerUp: 0.35
  noseSneer: 0.15
