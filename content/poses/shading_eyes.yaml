label: Shading the eyes
extends: peering
spine: {lean: 12}
head: {tilt: 4, nod: -18}
right: {at: forehead, with: palm, move: {forward: 5, up: 1, out: 2, down: null, back: null}, palm: down, fingers: in, elbow: out, shape: flat}
