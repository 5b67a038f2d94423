description: Big gestures, quick to laugh, and easily swept along.
traits: {extraversion: 0.9, openness: 0.7, empathy: 0.7}
weights: {happy/laugh: 2, happy/dance: 2, happy/cheer: 2, flirty/wink: 1.5, cues/nodding: 1.4, cues/gesturing: 1.3, cues/eye_contact: 1.2}
