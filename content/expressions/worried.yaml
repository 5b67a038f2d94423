description: "Knitted, lifted brows and a tight mouth: action units 1, 4 and 15."
muscles:
  browInnerUp: 1
  browDown: 0.2
  eyeWide: 0.2
  mouthFrown: 0.35
  mouthStretch: 0.2
  mouthPress: 0.3
