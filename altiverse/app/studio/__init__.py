"""`altiverse studio`: an avatar performs a file while the designer edits it."""
