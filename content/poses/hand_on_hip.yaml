label: Hand on hip
weight: left
head: {tilt: -3}
right_foot: {move: {out: 4, forward: 7}, turn: 14}
left: {at: hip, elbow: out out back, fingers: forward down, shape: flat}
