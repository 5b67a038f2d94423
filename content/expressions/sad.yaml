description: "Sadness: action units 1, 4, 15 and 17."
muscles:
  browInnerUp: 1
  browDown: 0.3
  mouthFrown: 0.9
  mouthShrugLower: 0.4
  eyeBlink: 0.22
  eyeLookDown: 0.15
