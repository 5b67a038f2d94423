description: No bones but the eyes and jaw, for gestures that only move the face's muscles.
bones: {leftEye: 1, rightEye: 1, jaw: 1}
priority: 50
