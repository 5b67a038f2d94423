description: Hardly moves a muscle, and never catches a mood.
traits: {extraversion: 0.3, neuroticism: 0.1, empathy: 0}
weights:
  happy/bubble_over: 0
  sad/cry: 0
  sad/sob: 0
  sad/wipe_tear: 0
  angry/stomp: 0
  angry/shake_fist: 0
  fear/cower: 0
  cues/fidget: 0.3
  cues/nodding: 0.5
  cues/gesturing: 0.4
