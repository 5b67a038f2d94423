name: Haunted tavern
version: 1.0
description: An ale, a ring and a word that nobody should say.
