label: Hand at the waist
left: {at: hip, elbow: out out back, fingers: forward down, shape: flat}
