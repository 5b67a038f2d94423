"""A game's solid scenery, as arrays: floors, walls and ceilings."""
