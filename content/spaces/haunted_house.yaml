description: Fear cannot be shaken off here. Anything else asks first.
induce: {default: ask, fear: force}
