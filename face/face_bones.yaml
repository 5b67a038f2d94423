# How a face that has bones, and no morphs, shows each muscle.

# A joint belongs to a part if one word of its name matches, or else to the part of the joint above it.
parts:
  lid: (eye)?(lids?|blink)
  brow: (eye)?brows?
  lip: (lips?|mouth)(corner)?
  cheek: cheeks?(bone)?|caninus|nasolabial|squint
  nose: nose|nostrils?
upper: upper|up|upr|top|t|above
lower: lower|low|lwr|bottom|bot|btm|b|down|dn|below|under

# A part of the face is left to its morphs if they show any of these.
regions:
  eyes: {parts: [lid], shown: [eyeBlinkLeft, blink]}
  brows: {parts: [brow], shown: [browDownLeft, browInnerUp, browOuterUpLeft, angry, sad]}
  mouth: {parts: [lip, cheek, nose], shown: [mouthSmileLeft, mouthPucker, aa, happy]}

# How far each muscle moves the flesh at each place: out from the middle, up and ahead, in half the distance between the
# eyes. `sideways` moves the whole mouth to the left.
moves:
  browInnerUp: {inner_brow: [0, 0.32, 0]}
  browOuterUp: {outer_brow: [0, 0.24, 0], inner_brow: [0, 0.05, 0]}
  browDown: {inner_brow: [-0.1, -0.2, 0.04], outer_brow: [-0.03, -0.08, 0.01]}
  cheekSquint: {cheek: [0.02, 0.11, 0.04]}
  cheekPuff: {cheek: [0.16, 0, 0.1], corner: [0, 0, 0.06]}
  noseSneer: {nose: [0, 0.07, 0], cheek: [0, 0.07, 0.02], upper_lip: [0, 0.07, 0], inner_brow: [-0.02, -0.06, 0]}
  mouthSmile: {corner: [0.2, 0.25, -0.14], upper_lip: [0, 0.07, -0.02], cheek: [0.05, 0.11, 0.03]}
  mouthFrown: {corner: [0.03, -0.22, -0.02], lower_lip: [0, 0.02, 0.02]}
  mouthStretch: {corner: [0.2, -0.08, -0.1], lower_lip: [0, -0.05, 0]}
  mouthDimple: {corner: [0.1, 0.02, -0.1]}
  mouthPress: {corner: [0.05, 0.02, -0.02], upper_lip: [0, -0.02, -0.02], lower_lip: [0, 0.03, -0.02]}
  mouthUpperUp: {upper_lip: [0, 0.18, 0.03]}
  mouthLowerDown: {lower_lip: [0, -0.2, 0.03]}
  mouthPucker: {corner: [-0.3, 0, 0.18], upper_lip: [-0.04, 0, 0.2], lower_lip: [-0.04, 0, 0.2]}
  mouthFunnel: {corner: [-0.18, 0, 0.1], upper_lip: [0, 0.12, 0.14], lower_lip: [0, -0.12, 0.14]}
  mouthRollUpper: {upper_lip: [0, -0.04, -0.1]}
  mouthRollLower: {lower_lip: [0, 0.06, -0.14]}
  mouthShrugUpper: {upper_lip: [0, 0.08, 0.05]}
  mouthShrugLower: {lower_lip: [0, 0.1, 0.07]}
  jawOpen: {lower_lip: [0, -0.55, -0.1], corner: [-0.05, -0.25, -0.04]}  # only where there is no jaw bone
sideways: {mouthLeft: 0.25, mouthRight: -0.25}

# How far the upper and the lower lid go toward each other, as a share of the gap between them.
lids:
  eyeBlink: [0.88, 0.17]
  eyeSquint: [0.1, 0.28]
  eyeWide: [-0.22, -0.05]
