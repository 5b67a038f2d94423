description: A short fuse and a loud laugh.
traits: {extraversion: 0.8, agreeableness: 0.15, neuroticism: 0.7}
weights: {angry/stomp: 2.5, angry/shake_fist: 2, angry/accuse: 2, angry/hold_back: 0.3, happy/fist_pump: 2}
