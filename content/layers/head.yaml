description: The neck and head, with a little of the chest.
bones: {upperChest: 0.3, neck: 1, leftShoulder: 0, rightShoulder: 0}
priority: 40
