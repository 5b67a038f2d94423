"""The people in a space: who they are, and how this game's player has chosen to meet each."""
