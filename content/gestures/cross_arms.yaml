label: Cross arms
layer: upper_body
duration: 3.2
sustain: [1.3, 2.4]
keys:
  - {time: 0.75, pose: arms_crossed, shrug: 5, head: {nod: -4}}
  - {time: 1.2, shrug: 0, spine: {bend: -4}, head: {nod: 3, tilt: 5}, face: {mouthPress: 0.5}}
  - {time: 2.45}
