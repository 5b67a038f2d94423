description: "Eyes up and aside, with the lips pushed over."
muscles:
  eyeLookUp: 0.5
  eyeLookOutLeft: 0.45
  eyeLookInRight: 0.45
  browDownRight: 0.45
  browOuterUpLeft: 0.4
  browInnerUp: 0.2
  mouthPucker: 0.3
  mouthRight: 0.45
  mouthShrugLower: 0.3
