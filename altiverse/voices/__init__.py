"""Speech from text: Piper's voices, and any function from text to sound."""

from altiverse.voices.files import fetch_voice, installed_voice, installed_voices
from altiverse.voices.piper_voice import PiperVoice

__all__ = ["PiperVoice", "fetch_voice", "installed_voice", "installed_voices"]
