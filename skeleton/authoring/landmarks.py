"""The places on a body that a hand can be sent to, found on any rig from its joints and its bulk."""

from typing import NamedTuple

import numpy as np

from skeleton.authoring.vocabulary import LandmarkName
from skeleton.core.humanoid import (
    CHEST,
    HAND,
    HEAD,
    HIPS,
    LEFT_EYE,
    LOWER_ARM,
    LOWER_LEG,
    NECK,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    Doubles,
)
from skeleton.core.maths import Vec, unit
from skeleton.core.rig import Rig

# The bones that an arm must stay out of. The two arms' come last, since each arm avoids only the other.
SOLIDS = (
    HIPS,
    SPINE,
    CHEST,
    UPPER_CHEST,
    NECK,
    HEAD,
    *UPPER_LEG,
    UPPER_ARM[0],
    LOWER_ARM[0],
    UPPER_ARM[1],
    LOWER_ARM[1],
)


class BodyLandmark(NamedTuple):
    """Where the left hand goes; the right hand's is its mirror image."""

    bone: int  # what carries it
    offset: Vec  # from that bone's joint, in the T-pose
    normal: Vec | None  # out of the skin; None for a point in the air


def measure_solids(rig: Rig) -> Doubles:
    """A rounded box for each of SOLIDS, a row of: its centre from the bone's joint, half sizes and corner radius."""
    solids = np.empty((len(SOLIDS), 7))
    for row, bone in enumerate(SOLIDS):
        low, high = rig.bulk[bone].astype(np.float64)
        girth = min(high[0] - low[0], high[2] - low[2]) / 2
        # The slices of the trunk overlap, so that their rounded edges leave no grooves.
        if bone <= UPPER_CHEST:
            low[1] -= (0.45 if bone == HIPS else 0.7) * girth
        if bone in (HIPS, SPINE, CHEST):
            high[1] = min(high[1] + 0.7 * girth, max(rig.rest[UPPER_ARM[0], 1], low[1] + girth))
        if bone in (CHEST, UPPER_CHEST):
            width = 0.9 * rig.rest[UPPER_ARM[0], 0]  # flesh beyond the armpit moves with the arm
            low[0], high[0] = max(low[0], -width), min(high[0], width)
        half = np.maximum((high - low) / 2, 1e-3)
        if bone in LOWER_ARM:
            half *= 0.8  # the box is as thick as the elbow, but the wrist is thinner
        solids[row] = *((low + high) / 2 - rig.rest[bone]), *half, (0.85 if bone == HEAD else 0.95) * half.min()
    return solids


def find_landmarks(rig: Rig, solids: Doubles) -> dict[LandmarkName, BodyLandmark]:
    rest = rig.rest.astype(np.float64)

    def on_skin(bone: int, across: float, height: float, normal: Vec, carrier: int | None = None) -> BodyLandmark:
        """Start inside a solid, `across` its half width and at `height`, and go out to the skin."""
        solid = solids[SOLIDS.index(bone)]
        start = rest[bone] + solid[:3]
        start[0], start[1] = start[0] + across * solid[3], height
        ray = start + np.linspace(0, 3 * solid[3:6].max(), 300)[:, None] * unit(normal)
        inside = np.zeros(len(ray), np.bool_)
        for part in (HIPS, SPINE, CHEST, UPPER_CHEST) if bone <= UPPER_CHEST else (bone,):
            inside |= distance(solids[SOLIDS.index(part)], ray - rest[part]) <= 0
        point = ray[np.flatnonzero(inside)[-1]] if inside.any() else start
        carrier = bone if carrier is None else carrier
        return BodyLandmark(carrier, _vec(point - rest[carrier]), unit(normal))

    def on_other_arm(bone: int, end: int, along: float, normal: Vec) -> BodyLandmark:
        radius = solids[SOLIDS.index(bone), 6]
        return BodyLandmark(
            bone, _vec(along * (rest[end] - rest[bone]) + radius * np.array(unit(normal))), unit(normal)
        )

    top, eyes, shoulder = rig.bulk[HEAD, 1, 1], rest[LEFT_EYE, 1], rest[UPPER_ARM[0]]
    face = max(min(eyes - rig.bulk[HEAD, 0, 1], 1.2 * (top - eyes)), 0.01)  # from the eyes down to the chin
    hip = rest[UPPER_LEG[0], 1]
    trunk = shoulder[1] - hip
    thigh = hip - rest[LOWER_LEG[0], 1]
    chest = on_skin(UPPER_CHEST, 0, hip + 0.8 * trunk, (0, 0, 1))
    wrist, palm = rest[HAND[1]], rig.bulk[HAND[1]].astype(np.float64)
    return {
        "shoulder": BodyLandmark(UPPER_CHEST, _vec(shoulder - rest[UPPER_CHEST]), None),
        "front": chest._replace(normal=None),
        "crown": on_skin(HEAD, 0.15, eyes, (0.3, 1, 0)),
        "forehead": on_skin(HEAD, 0.1, eyes + 0.3 * face, (0.15, 0.1, 1)),
        "temple": on_skin(HEAD, 0, eyes + 0.25 * face, (0.8, 0.05, 0.7)),
        "eye": on_skin(HEAD, 0.3, eyes, (0.15, 0, 1)),
        "nose": on_skin(HEAD, 0, eyes - 0.35 * face, (0, 0, 1)),
        "cheek": on_skin(HEAD, 0, eyes - 0.45 * face, (0.85, -0.2, 0.6)),
        "mouth": on_skin(HEAD, 0, eyes - 0.55 * face, (0, -0.1, 1)),
        "chin": on_skin(HEAD, 0, eyes - 0.5 * face, (0, -0.65, 0.8)),
        "ear": on_skin(HEAD, 0, eyes - 0.15 * face, (1, 0, 0)),
        "back of head": on_skin(HEAD, 0, eyes + 0.2 * face, (0.6, 0.2, -0.8)),
        "neck": on_skin(NECK, 0, (rest[NECK, 1] + rest[HEAD, 1]) / 2, (1, 0, 0.1)),
        "nape": on_skin(NECK, 0, (rest[NECK, 1] + rest[HEAD, 1]) / 2, (0.7, 0, -0.7)),
        "chest": chest,
        "heart": on_skin(UPPER_CHEST, -0.15, hip + 0.77 * trunk, (0, 0.1, 1)),
        "belly": on_skin(SPINE, 0.1, hip + 0.3 * trunk, (0, 0, 1)),
        "hip": on_skin(HIPS, 0.3, hip + 0.17 * trunk, (1, 0.2, 0.35)),
        "lower back": on_skin(HIPS, 0, hip + 0.1 * trunk, (0, 0, -1)),
        "thigh": on_skin(UPPER_LEG[0], 0, hip - 0.4 * thigh, (0.2, 0, 1)),
        "knee": on_skin(UPPER_LEG[0], 0, hip - 0.8 * thigh, (0.1, 0, 1)),
        "other shoulder": on_skin(UPPER_CHEST, -0.75, shoulder[1] - 0.05 * trunk, (-0.15, 0.8, 0.6)),
        "other ribs": on_skin(CHEST, -0.3, hip + 0.52 * trunk, (-0.65, 0, 0.75)),
        "other arm": on_other_arm(UPPER_ARM[1], LOWER_ARM[1], 0.58, (0, 0.75, 0.65)),
        "other elbow": on_other_arm(UPPER_ARM[1], LOWER_ARM[1], 1.0, (-1, 0.2, -0.2)),
        "other wrist": on_other_arm(LOWER_ARM[1], HAND[1], 0.9, (0, 1, 0)),
        "other hand": BodyLandmark(
            HAND[1], (0.55 * (palm[0, 0] - wrist[0]), palm[1, 1] - wrist[1], 0.0), (0.0, 1.0, 0.0)
        ),
    }


def distance(solid: Doubles, points: Doubles) -> Doubles:
    """How far `points` (n, 3), given from the solid's joint in the T-pose, are outside it. Negative inside."""
    beyond = np.abs(points - solid[:3]) - solid[3:6] + solid[6]
    outside: Doubles = np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(-1), 0) - solid[6]
    return outside


def _vec(point: Doubles) -> Vec:
    return float(point[0]), float(point[1]), float(point[2])
