description: Feels as much as anyone, and shows less of it.
traits: {extraversion: 0.2, empathy: 0.4}
weights: {flirty/wink: 0, flirty/blow_kiss: 0, happy/clap: 0.3, happy/cheer: 0.2, happy/dance: 0, angry/stomp: 0.2, sad/sob: 0, cues/nodding: 0.6, cues/gesturing: 0.7}
