"""Where avatars are and when their feet fall."""
