description: Anything goes, and fear sticks.
induce: {default: allow, fear: force}
