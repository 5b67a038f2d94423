description: Both arms, with a little of the chest.
bones: {chest: 0.3, upperChest: 0.5, neck: 0, leftShoulder: 1, rightShoulder: 1}
priority: 20
