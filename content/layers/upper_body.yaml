description: From the waist up, so that the legs keep walking.
bones: {spine: 0.6, chest: 0.9, upperChest: 1}
priority: 10
