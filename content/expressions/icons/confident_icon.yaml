description: A broad closed smile under level brows.
hidden: true
muscles:
  browDown: 0.55
  eyeSquint: 0.3
  mouthSmileLeft: 1
  mouthSmileRight: 0.75
  mouthDimple: 0.2
  cheekSquint: 0.4
  mouthShrugLower: 0.2
