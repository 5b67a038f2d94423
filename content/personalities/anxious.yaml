description: Restless, and the first to panic.
traits: {neuroticism: 0.9, extraversion: 0.35, empathy: 0.9}
weights: {fear/flinch: 2, fear/wring_hands: 2, shy/hide: 2, cues/blink_rate: 1.4, cues/fidget: 1.8, cues/saccades: 1.5}
