label: Hand on chest
right: {at: heart, fingers: in in up, shape: flat}
