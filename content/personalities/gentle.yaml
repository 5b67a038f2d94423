description: Warm, attentive, and slow to anger.
traits: {agreeableness: 0.9, empathy: 0.8}
weights: {angry/shake_fist: 0, angry/accuse: 0, angry/crack_knuckles: 0, disgusted/sneer: 0, cues/nodding: 1.5}
