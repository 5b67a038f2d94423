"""Which cameras draw a node, and the tags by which a shadow map picks a cheap shader for it."""

from panda3d.core import BitMask32

CASTER_TAG = "altiverse caster"
RIGID_CASTER, RIGID_CUT_OUT_CASTER = "rigid", "rigid cut-out"
SHADOW_CAMERAS = BitMask32.bit(0)  # Ursina's choice: `node.hide(SHADOW_CAMERAS)` casts no shadow
REFLECTIONS = BitMask32.bit(7)  # the camera bit of what is seen in a glass
OTHER_CAMERAS = SHADOW_CAMERAS | REFLECTIONS  # the bits that a Stage takes from the player's camera


def caster_tag(cut_out: bool, morphed: bool) -> str:
    return " ".join(["CASTER", *["TEXTURED"] * cut_out, *["MORPHED"] * morphed])
