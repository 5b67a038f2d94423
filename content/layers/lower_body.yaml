description: The hips and legs, leaving the trunk and arms to what lies beneath.
bones: {hips: 1, spine: 0.3, chest: 0}
priority: 10
