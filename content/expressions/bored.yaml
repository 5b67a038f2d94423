description: "Heavy lids and a mouth pulled aside."
muscles:
  eyeBlink: 0.42
  browOuterUp: 0.12
  mouthFrown: 0.25
  mouthPress: 0.25
  mouthRight: 0.3
  mouthDimpleRight: 0.3
