"""What the player hears: avatars' voices and items' sounds."""

import os
import sys
from pathlib import Path


def has_sound_card() -> bool:
    """Without one, Linux's sound libraries fill the console with complaints. ALSOFT_DRIVERS names another output."""
    named = "PULSE_SERVER" in os.environ or "ALSOFT_DRIVERS" in os.environ
    return sys.platform != "linux" or Path("/dev/snd").exists() or named
