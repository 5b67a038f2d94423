label: Hand in hair
extends: hip_out
right: {at: nape, move: {up: 4, out: 4}, elbow: out out up, arm: null, wrist: null, shape: relaxed}
