description: The posture for carrying an item in the right hand.
hidden: true
do: {pose: {hold_right: 4}}  # heavy enough to outweigh any mood
