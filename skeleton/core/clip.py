"""Motion of the normalised humanoid, ready to play on any rig."""

from dataclasses import dataclass

from skeleton.core.humanoid import Floats


@dataclass(frozen=True, eq=False)
class Clip:
    """Evenly spaced poses. One frame is a still pose."""

    name: str
    frames: Floats  # (frames, 4, LANES); neighbouring frames' quaternions lie in the same hemisphere
    mask: Floats  # (LANES,) from 0 to 1: how far the clip speaks for each bone
    fps: float = 30.0
    travel: Floats | None = None  # (frames, 3) root motion over the floor, in hip heights, taken out of `frames`
    muscles: Floats | None = None  # (frames, 52) what the face does meanwhile
    # True for baked poses and keyed gestures: their trunk, from hips to head, and their SHIFT are departures from
    # upright that add to what lies beneath, and their legs yield to the gait. False: every bone replaces it.
    keyed: bool = False
    lifts_feet: bool = False  # a keyed clip that steps, kicks or hops; other clips always move their own feet
    touches_head: bool = False  # a keyed clip with a hand on the head: it replaces the neck and head, and holds them
    added: Floats | None = None  # (LANES,) 1 on further lanes that add as a keyed trunk does: departure * beneath
    aim: int = -1  # the side whose arm turns toward the gesture's target, or -1
    clearance: Floats | None = None  # (frames,) the lower sole's height, in hip heights: see `retarget.fitted`

    @property
    def duration(self) -> float:
        return (len(self.frames) - 1) / self.fps
