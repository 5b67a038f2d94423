"""Layers: which bones a gesture may move, and what it lies above."""

from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
import numpy as np

from skeleton.core.humanoid import BONES, HIPS, LANES, PARENT, SHIFT, Floats

DEFAULT_LAYER = "full_body"

if TYPE_CHECKING:
    Bone = str
else:
    Bone = Literal[BONES]

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Layer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A soft mask over the skeleton. One gesture at a time plays on a layer."""

    bones: Annotated[
        dict[Bone, Share],
        msgspec.Meta(description="A weight for a bone and all that hangs from it, down to the next bone listed."),
    ] = msgspec.field(default_factory=lambda: {"hips": 1.0})
    priority: Annotated[
        int, msgspec.Meta(ge=-100, le=100, description="A gesture lies above those on layers of lower priority.")
    ] = 0
    additive: Annotated[
        bool, msgspec.Meta(description="Gestures here add their motion to what lies beneath instead of replacing it.")
    ] = False

    def mask(self) -> Floats:
        """A weight for each lane of a pose. The hips' offset goes with the hips."""
        mask = np.zeros(LANES, np.float32)
        for bone, name in enumerate(BONES):
            mask[bone] = self.bones.get(name, mask[PARENT[bone]] if bone != HIPS else 0.0)
        mask[SHIFT] = mask[HIPS]
        return mask
