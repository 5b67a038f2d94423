"""Stage scripts in restricted English: read into lines, and performed by a company of actors."""

from altiverse.actors.scripts.verbs import handling, manners, travel

__all__ = ["handling", "manners", "travel"]  # importing them enters their verbs
