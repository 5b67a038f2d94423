description: "At ease: a slight smile under soft lids."
muscles:
  mouthSmile: 0.45
  cheekSquint: 0.25
  eyeBlink: 0.2
  browInnerUp: 0.25
