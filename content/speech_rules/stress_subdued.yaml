description: Low spirits hardly lift a hand.
extends: stress
moods: [sad, tired, bored, shy]
gesture: [talk_low, talk_offer]
