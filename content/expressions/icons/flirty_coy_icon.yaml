description: A closed smile and a glance up and aside.
hidden: true
muscles:
  eyeLookOutLeft: 0.9
  eyeLookInRight: 0.9
  eyeLookUp: 0.5
  browOuterUp: 0.6
  browInnerUp: 0.4
  mouthSmile: 0.8
  mouthPucker: 0.3
