description: The wrists and fingers.
bones: {leftHand: 1, rightHand: 1}
priority: 40
