label: Hands on hips
stance: 32
spine: {bend: -5}
head: {nod: 2}
hands: {at: hip, elbow: out out back, fingers: forward down, shape: flat}
