description: "Sadness: action units 1, 4, 15 and 17."
muscles:
  browInnerUp: 1
  browDown: 0.15
  mouthFrown: 1
  mouthShrugLower: 0.4
  eyeBlink: 0.22
  eyeLookDown: 0.15
