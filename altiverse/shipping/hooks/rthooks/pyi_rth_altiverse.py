"""Runs in the game's own namespace, so it leaves no name there."""

__import__("altiverse.shipping.launch", fromlist=["begin"]).begin()
