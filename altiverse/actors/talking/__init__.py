"""Actors who listen to chat and answer it. Each works in any world, and usually in a process of its own."""
