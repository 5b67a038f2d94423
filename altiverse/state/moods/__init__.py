"""Each avatar's mood levels and states, as events have set them, and what they add up to."""
