# What keeps a sum of expressions and speech a possible face, in the order in which it is applied.
# A name without Left or Right means each side in turn.

# Every muscle stays from 0 to 1. While words are being formed, an expression may take only this much of these.
speaking_ranges:
  jawOpen: 0.08
  mouthClose: 0
  mouthPress: 0.15
  mouthPucker: 0.15
  mouthFunnel: 0.1
  mouthRollLower: 0.05
  mouthRollUpper: 0.05
  mouthShrugLower: 0.2
  mouthStretch: 0.5
  mouthLowerDown: 0.15
  mouthUpperUp: 0.4
  mouthSmile: 0.8
  cheekPuff: 0.1
  tongueOut: 0

# The first muscle, where speech uses it, takes this share of the expression's second: "ou" narrows a smile.
speech_overrules:
  - [mouthPucker, mouthSmile, 0.7]
  - [mouthPucker, mouthFrown, 0.8]
  - [mouthPucker, mouthStretch, 1]
  - [mouthPucker, mouthDimple, 1]
  - [mouthPucker, mouthUpperUp, 0.7]
  - [mouthPucker, mouthLowerDown, 1]

# Two that pull against each other both lose this share of the weaker.
opposing:
  - [mouthSmile, mouthFrown, 0.7]
  - [browDown, browOuterUp, 0.5]
  - [eyeWide, eyeSquint, 0.5]
  - [mouthLeft, mouthRight, 1]
  - [jawLeft, jawRight, 1]
  - [eyeLookUp, eyeLookDown, 1]
  - [eyeLookIn, eyeLookOut, 1]

# Two that move the same flesh are scaled down together where their sum passes this.
budgets:
  - [mouthSmile, mouthStretch, 1.15]
  - [mouthSmile, mouthDimple, 1.25]
  - [mouthPucker, mouthFunnel, 1.25]
  - [mouthUpperUp, mouthShrugUpper, 1.2]
  - [jawOpen, mouthLowerDown, 1.4]
  - [eyeSquint, cheekSquint, 1.6]

# As a closure completes, these muscles go to these values, whatever else asks for them.
closures:
  teeth: # f and v
    jawOpen: 0.12
    jawForward: 0
    mouthRollLower: 0.75
    mouthUpperUp: 0.25
    mouthClose: 0
    mouthLowerDown: 0
    mouthFunnel: 0
    mouthPucker: 0
    mouthRollUpper: 0
    mouthShrugLower: 0
    mouthShrugUpper: 0
    mouthPress: 0
    tongueOut: 0
  lips: # p, b and m
    jawOpen: 0.06
    mouthClose: 0.06
    mouthUpperUp: 0
    mouthLowerDown: 0
    mouthShrugUpper: 0
    mouthFunnel: 0
    mouthStretch: 0
    tongueOut: 0
  lids: # driven by each side's eyeBlink, so that the lids meet once and never cross
    eyeWide: 0
    eyeSquint: 0
    cheekSquint: 0
    eyeLookUp: 0
    eyeLookDown: 0
