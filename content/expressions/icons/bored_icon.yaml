description: Rolled eyes and a mouth pulled aside.
hidden: true
muscles:
  eyeBlink: 0.3
  eyeLookUp: 0.9
  eyeLookInLeft: 0.5
  eyeLookOutRight: 0.5
  mouthRight: 0.9
  mouthFrown: 0.4
  mouthPress: 0.4
  cheekPuff: 0.3
