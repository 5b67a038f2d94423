description: "Both eyes shut: action unit 43."
muscles:
  eyeBlink: 1
