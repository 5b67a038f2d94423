description: "Both brows lifted: action units 1 and 2."
muscles:
  browInnerUp: 0.85
  browOuterUp: 1
  eyeWide: 0.25
