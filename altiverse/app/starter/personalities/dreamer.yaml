# A personality: world.spawn("Ada", personality="dreamer").
traits: {openness: 0.9, extraversion: 0.3}  # moods can read these: `when: openness is high`
weights:                                    # each multiplies a state, and 0 turns it off
  hopeful/wish: 3
  hopeful/look_out: 0.5
