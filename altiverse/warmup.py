"""A small world that calls every kernel, for `altiverse.startup`. `python -m altiverse.warmup` fills the cache.

Workers run it with kernels that do nothing and return 0, so each call must be reached whatever they return.
"""

import numpy as np

from altiverse.body.locomotion.gait_clip_kernel import overlay_all
from altiverse.body.locomotion.ground_probe import probe_all
from altiverse.body.locomotion.riding import carry_feet
from altiverse.body.pose.spring_bones import _swing_all
from altiverse.level.geometry import place_faces
from altiverse.level.queries import sweep_ball
from altiverse.library.bake.baker import ClipBaker
from altiverse.mind.behaviour.runner import Runner
from altiverse.mind.items.cargo import find_bearers
from altiverse.mind.navigation.gravity import fall_all
from altiverse.mind.navigation.level_search import search_level, straighten, try_places
from altiverse.models.model import Model, Springs
from altiverse.state.motion.platforms import shift_all
from altiverse.world import World
from altiverse_kernels import threads
from face.muscles import MUSCLES
from skeleton.authoring.control_rig import ControlRig
from skeleton.authoring.dials import DIALS
from skeleton.core.clip import Clip
from skeleton.core.humanoid import HEAD, LANES, LOWER_ARM, rest_pose
from skeleton.core.rig import Rig, standard_rig
from skeleton.twist_bones import Twists

# None is called before `need_all_kernels`: they work on a level's solids, on a model's springs or on loaded clips.
LATER = (
    *(place_faces, sweep_ball, shift_all, fall_all, probe_all, carry_feet, find_bearers),
    *(try_places, search_level, straighten, _swing_all, overlay_all),
)
_STILL = Clip("still", rest_pose(2), np.ones(LANES, np.float32))


class _Unbaked(ClipBaker):
    """Spares the time of baking, and keeps what idle kernels would bake out of the cache."""

    def pose(self, name: str, rig: Rig) -> Clip:
        return _STILL

    def gesture(self, name: str, rig: Rig) -> Clip:
        return _STILL

    def prepare(self, rig: Rig) -> None:
        pass


def _dummy() -> Model:
    """No mesh, a whole face, a twist joint and one strand of hair."""
    rig, ones = standard_rig(), np.ones(1, np.float32)
    root, down = rig.rest[[HEAD]], np.array([[0, -0.1, 0]], np.float32)
    no_colliders = np.zeros(0, np.int32), np.zeros((0, 7), np.float32), np.zeros((1, 0), np.bool_)
    hair = Springs(np.array([HEAD], np.int32), root, root + down, ones, ones, down, ones, *no_colliders)
    return Model("dummy", "dummy", rig, (), tuple(MUSCLES), springs=hair, twists=Twists.along([(LOWER_ARM[0], 0.5)]))


def rehearse() -> None:
    threads.warm_up()
    model = _dummy()
    control_rig, dials = ControlRig(model.rig), np.zeros((1, DIALS))
    control_rig.depths(dials, control_rig.place(dials), 0)
    with World() as world:
        library, store = world.library, world.store
        library.baker, library.clips["still"] = _Unbaked(library), _STILL
        world.ground = lambda x, z: 0.0
        world.add_item("cursed_skull", (1, 0, 0))
        world.spawn("Ada", model).set_gait(idle="still")
        world.mind.mover.warm_up()
        world.mind.cargo.warm_up()
        world.step(0.2)
        store.level.warm_up()
        store.level.on_move([], np.zeros((0, 4, 4)))
        world.body.locomotion.warm_up()
        world.body.flinches.lay(0.0)
        world.body.head.warm_up()
        rows = store.avatar_rows
        Runner(store, library.machines.programs[0]).step(rows[:0], 0.0)
        world.body.poser.write_palettes(rows, model, np.zeros((1, model.joint_count, 3, 4), np.float32))
        world.body.head.write_morphs(rows, model, np.zeros((1, 1, 2), np.float32))


if __name__ == "__main__":
    with World() as first:
        first.spawn("Ada")
