description: Items may play on your feelings, and you may shake them off.
induce: {default: allow}
