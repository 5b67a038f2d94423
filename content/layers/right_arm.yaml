description: The right arm, from the collarbone to the fingers.
bones: {rightShoulder: 1}
priority: 30
