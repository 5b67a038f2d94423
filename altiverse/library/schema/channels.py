"""The names that a machine's `do:` may use under `gait`, `cues`, `style` and `gaze`."""

from typing import NamedTuple

import numpy as np


class Dial(NamedTuple):
    default: float
    low: float
    high: float
    meaning: str


POSE_SLOTS = 6  # the strongest poses that moods hold at once

GAIT = {
    "energy": Dial(0.5, 0, 2, "how far the arms swing and the feet lift; 1 is lively"),
    "bounce": Dial(0.5, 0, 2, "how far the body rises with each step; 1 is springy"),
    "stride": Dial(1, 0.4, 1.6, "the length of a step, as a multiple of the natural one"),
    "slump": Dial(0, -1, 1, "1 hangs the head and rounds the back; -1 lifts the chest"),
    "tension": Dial(0, 0, 1, "stiff arms, clenched fists, a wide and heavy tread"),
    "sway": Dial(0, 0, 1, "swing of the hips and roll of the shoulders"),
    "caution": Dial(0, 0, 1, "bent knees, light feet, arms held close"),
    "speed": Dial(1, 0.2, 3, "multiplies the speed of walk_to when the call gives none"),
    "lean": Dial(0, -1, 1, "1 presses forward with the whole trunk; -1 hangs back"),
    "width": Dial(0, -1, 1, "1 treads wide with the toes out; -1 treads on one line with the toes in"),
    "drag": Dial(0, 0, 1, "scuffing feet, a weaving course, loose arms and a lolling head"),
    "splay": Dial(0, 0, 1, "forearms held out to the sides with open hands; 1 throws them up"),
    "recoil": Dial(0, 0, 1, "the chest and face turn aside, and one hand wards off"),
    "clasp": Dial(0, -1, 1, "above 0.65 the hands join in front, and below -0.65 behind the back"),
}
CUES = {
    "blink_rate": Dial(17, 0, 120, "blinks a minute at rest"),
    "breathing": Dial(15, 0, 60, "breaths a minute"),
    "breath_depth": Dial(1, 0, 4, "how far the chest rises, as a multiple of the usual"),
    "eye_contact": Dial(0.5, 0, 1, "0 avoids a partner's eyes, 0.5 is usual, 1 stares"),
    "saccades": Dial(1, 0, 4, "how restless the eyes are, as a multiple of the usual"),
    "fidget": Dial(1, 0, 4, "how often the weight shifts, as a multiple of the usual"),
    "nodding": Dial(1, 0, 4, "how much the head keeps time with speech, as a multiple of the usual"),
    "gesturing": Dial(1, 0, 2, "how much the hands keep time with speech, as a multiple of the usual"),
    "speech_rate": Dial(1, 0.5, 2, "how fast a synthesised voice speaks, as a multiple of its own pace"),
    "voice_pitch": Dial(0, -6, 6, "semitones by which a synthesised voice is raised"),
}
STYLE = {
    "tempo": Dial(1, 0.4, 2, "multiplies the speed of gestures, and quickens or slows reaches"),
    "size": Dial(1, 0.4, 1.6, "how much room a gesture takes, as a multiple of the usual"),
    "weight": Dial(0, -1, 1, "1 is heavy: hands lag and droop, and the knees give; -1 is light"),
    "tension": Dial(0, -1, 1, "1 is bound: raised shoulders, stiff wrists, a tremor; -1 is slack"),
    "directness": Dial(0, -1, 1, "1 goes straight and sharply to the point; -1 curves and wanders"),
    "rise": Dial(0, -1, 1, "1 lifts the hands and the chest; -1 lets them sink"),
}
# What each trait adds to the style dials, as it goes from 0 to 1. The usual trait adds nothing.
TRAIT_STYLE = {
    "extraversion": {"tempo": 0.2, "size": 0.5, "rise": 0.4},
    "agreeableness": {"weight": -0.5, "tension": -0.3, "directness": -0.4},
    "neuroticism": {"tempo": 0.15, "tension": 0.9, "directness": -0.3},
    "openness": {"size": 0.15, "directness": -0.4},
    "conscientiousness": {"tension": 0.2, "directness": 0.7},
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
ENERGY, BOUNCE, STRIDE, SLUMP, TENSION, SWAY, CAUTION, SPEED, LEAN, WIDTH, DRAG, SPLAY, RECOIL, CLASP = range(len(GAIT))
BLINK_RATE, BREATHING, BREATH_DEPTH, EYE_CONTACT, SACCADES, FIDGET, NODDING, GESTURING, *_ = range(len(CUES))
TEMPO, SIZE, WEIGHT, STYLE_TENSION, DIRECTNESS, RISE = range(len(STYLE))
GAZE_NONE, GAZE_TARGET, GAZE_NEAREST, GAZE_AWAY, GAZE_DOWN, GAZE_UP, GAZE_SIDE, GAZE_AROUND, GAZE_AHEAD = range(
    len(GAZES)
)
GAIT_DEFAULTS = np.array([dial.default for dial in GAIT.values()], np.float32)
STYLE_DEFAULTS = np.array([dial.default for dial in STYLE.values()], np.float32)
CUE_DEFAULTS = np.array([dial.default for dial in CUES.values()], np.float32)
