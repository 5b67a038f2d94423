description: The posture for carrying an item in the left hand.
hidden: true
do: {pose: {hold_left: 4}}  # heavy enough to outweigh any mood
