"""The names that a machine's `do:` may use under `gait`, `cues` and `gaze`."""

from typing import NamedTuple

import numpy as np


class Dial(NamedTuple):
    default: float
    low: float
    high: float
    meaning: str


GAIT = {
    "energy": Dial(0.5, 0, 2, "how far the arms swing and the feet lift; 1 is lively"),
    "bounce": Dial(0.5, 0, 2, "how far the body rises with each step; 1 is springy"),
    "stride": Dial(1, 0.4, 1.6, "the length of a step, as a multiple of the natural one"),
    "slump": Dial(0, -1, 1, "1 hangs the head and rounds the back; -1 lifts the chest"),
    "tension": Dial(0, 0, 1, "stiff arms, clenched fists, a wide and heavy tread"),
    "sway": Dial(0, 0, 1, "swing of the hips and roll of the shoulders"),
    "caution": Dial(0, 0, 1, "bent knees, light feet, arms held close"),
    "speed": Dial(1, 0.2, 3, "multiplies the speed of walk_to when the call gives none"),
}
CUES = {
    "blink_rate": Dial(17, 0, 120, "blinks a minute at rest"),
    "breathing": Dial(15, 0, 60, "breaths a minute"),
    "breath_depth": Dial(1, 0, 4, "how far the chest rises, as a multiple of the usual"),
    "eye_contact": Dial(0.5, 0, 1, "0 avoids a partner's eyes, 0.5 is usual, 1 stares"),
    "saccades": Dial(1, 0, 4, "how restless the eyes are, as a multiple of the usual"),
    "fidget": Dial(1, 0, 4, "how often the weight shifts, as a multiple of the usual"),
    "nodding": Dial(1, 0, 4, "how much the head keeps time with speech, as a multiple of the usual"),
}
GAZES = {
    "none": "leave the gaze to the hidden cues",
    "target": "the mood's target, or else the nearest person",
    "nearest": "the nearest person",
    "away": "anywhere but the target",
    "down": "the floor ahead",
    "up": "above the horizon",
    "side": "out of the corner of the eye",
    "around": "scan the room",
    "ahead": "straight on",
}

# Columns of the arrays that hold them.
ENERGY, BOUNCE, STRIDE, SLUMP, TENSION, SWAY, CAUTION, SPEED = range(len(GAIT))
BLINK_RATE, BREATHING, BREATH_DEPTH, EYE_CONTACT, SACCADES, FIDGET, NODDING = range(len(CUES))
GAZE_NONE, GAZE_TARGET, GAZE_NEAREST, GAZE_AWAY, GAZE_DOWN, GAZE_UP, GAZE_SIDE, GAZE_AROUND, GAZE_AHEAD = range(
    len(GAZES)
)
GAIT_DEFAULTS = np.array([dial.default for dial in GAIT.values()], np.float32)
CUE_DEFAULTS = np.array([dial.default for dial in CUES.values()], np.float32)
