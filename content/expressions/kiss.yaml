description: "Pursed lips and soft eyes: action unit 18."
muscles:
  mouthPucker: 1
  eyeBlink: 0.5
  browInnerUp: 0.3
  browOuterUp: 0.2
