# A layer limits a gesture to part of the body: ada.play("wave", layer="head_and_right_arm").
bones: {neck: 1, rightShoulder: 1}  # a weight for a bone and all that hangs from it
priority: 25                        # above the built-in `arms`
