description: Flinches, recoil and shivers, added on top of whatever else the body above the hips is doing.
bones: {spine: 1}
priority: 60
additive: true
