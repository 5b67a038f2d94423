description: "A cold, narrow stare: action units 4 and 7."
muscles:
  browDown: 0.9
  eyeSquint: 0.8
  eyeBlink: 0.12
  mouthPress: 0.4
  mouthFrown: 0.3
