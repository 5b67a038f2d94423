"""Carries a World's events to and from a relay, or into a recording."""
