description: A yawn.
hidden: true
muscles:
  eyeBlink: 1
  browInnerUp: 0.7
  jawOpen: 0.75
  mouthFunnel: 0.3
