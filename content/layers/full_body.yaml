description: Every bone. Gestures that name no layer play here.
bones: {hips: 1}
priority: 0
