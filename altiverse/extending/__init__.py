"""Where a game's own code joins a world: pose stages, events and actions. See docs/extending.md."""
