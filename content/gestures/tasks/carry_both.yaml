description: The posture for carrying an item in both hands.
hidden: true
do: {pose: {hold_both: 4}}  # heavy enough to outweigh any mood
