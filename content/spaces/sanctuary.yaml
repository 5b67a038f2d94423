description: Nothing and nobody may change your mood.
induce: {default: forbid}
