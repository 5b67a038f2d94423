description: "A wide yawn: action unit 27, with the eyes screwed up."
muscles:
  jawOpen: 1
  mouthFunnel: 0.25
  mouthUpperUp: 0.2
  eyeBlink: 0.85
  eyeSquint: 0.6
  browInnerUp: 0.6
  noseSneer: 0.25
