extends: happy
description: Has had a few.
do:
  gait: {drag: 0.8, sway: 0.8}
  style: {size: 1.3, directness: -0.7, tension: -0.6}
