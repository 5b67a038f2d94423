"""A player's own face and body from a tracker, and an avatar's performance out to another program."""
