description: The items of a list are counted off.
on: list
priority: 15
gesture: [talk_one, talk_two, talk_three, talk_four, talk_five]
