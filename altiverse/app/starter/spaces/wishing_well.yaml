# A space says what items and other people may do to an avatar's mood: World(space="wishing_well").
induce:
  default: ask            # allow, ask, forbid, or force (cannot be shaken off)
  hopeful: allow
  fear: forbid
