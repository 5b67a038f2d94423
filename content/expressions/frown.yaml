description: "Displeasure: action units 4 and 15."
muscles:
  browDown: 0.55
  mouthFrown: 0.75
  mouthShrugLower: 0.2
