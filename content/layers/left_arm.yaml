description: The left arm, from the collarbone to the fingers.
bones: {leftShoulder: 1}
priority: 30
