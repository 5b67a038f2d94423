"""The widgets' colours and measures. Lengths are in points: a pixel each in a window 720 high."""

import colorsys
import zlib

Colour = tuple[int, int, int, int]

PANEL: Colour = (21, 22, 30, 255)
EDGE: Colour = (255, 255, 255, 30)
WELL: Colour = (0, 0, 0, 84)
GLASS: Colour = (14, 15, 21, 150)  # behind whatever lies over the portrait
RESTING: Colour = (255, 255, 255, 16)
HOVERED: Colour = (255, 255, 255, 38)
PRESSED: Colour = (255, 255, 255, 66)
TRACK: Colour = (255, 255, 255, 44)
TEXT: Colour = (236, 238, 245, 255)
DIM: Colour = (160, 166, 184, 255)
FAINT: Colour = (112, 118, 136, 255)
ACCENT: Colour = (255, 193, 102, 255)
ON_ACCENT: Colour = (38, 27, 10, 255)
ALERT: Colour = (255, 128, 116, 255)
CAUGHT: Colour = (122, 214, 196, 255)
WHISPER: Colour = (216, 176, 255, 255)
FOCUS: Colour = (132, 200, 255, 255)
PLAYER: Colour = (110, 176, 255, 255)  # another player, as against an NPC
BACKDROP = (0.2, 0.22, 0.29)  # of the portrait
_HUES = {"happy": 46, "sad": 212, "angry": 2, "fear": 268, "idle": 190, "surprised": 186, "disgusted": 96}
_HUES |= {"curious": 156, "bored": 40, "tired": 234, "confident": 26, "flirty": 334, "shy": 300}

WIDTH = 320
HEIGHT = 700
MARGIN = 10
PAD = 12
GAP = 4
ROW = 26
RADIUS = 7
PANEL_RADIUS = 14

SMALL, BODY = 11, 12


def faded(colour: Colour, alpha: int) -> Colour:
    return (*colour[:3], alpha)


def tint_of(mood: str) -> Colour:
    """Faces this small are told apart sooner by colour. A pack's own moods get a hue from their names."""
    usual = _HUES.get(mood.partition("_")[0], zlib.crc32(mood.encode(errors="replace")) % 360)
    red, green, blue = colorsys.hls_to_rgb(usual / 360, 0.58, 0.12 if mood in ("idle", "bored") else 0.55)
    return round(255 * red), round(255 * green), round(255 * blue), 255


def scale_for(window: tuple[int, int], display_scale: float = 1.0) -> float:
    """Pixels to a point. A small window gets fewer rows before it gets smaller letters."""
    width, height = window[0] / display_scale, window[1] / display_scale
    share = min(height / 720, width / 960)
    scale = 1 + (share - 1) * 0.8 if share > 1 else max(share, 0.84)
    return max(round(min(scale, height / 500, width / (WIDTH + 2 * MARGIN)) * display_scale, 2), 0.25)
