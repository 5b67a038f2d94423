description: "A sulk: action units 15, 17 and 18."
muscles:
  mouthShrugLower: 0.9
  mouthPucker: 0.4
  mouthFrown: 0.55
  browDown: 0.2
  browInnerUp: 0.7
  cheekPuff: 0.2
