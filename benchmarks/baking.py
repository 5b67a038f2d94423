"""How long the built-in poses and gestures take to bake for a rig, against reading them back from the cache.

Run `python benchmarks/baking.py`.
"""

import os
import tempfile
import time

from altiverse.figure.default import default_model
from altiverse.library.bake import pose_solver
from altiverse.library.bake.baker import ClipBaker
from altiverse.library.library import Library
from skeleton.authoring.control_rig import ControlRig


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    library, rig = Library(), default_model().rig
    control_rig, facepalm = ControlRig(rig), {"right.at": "forehead"}
    pose_solver.solve(control_rig, facepalm)  # compiles
    one_arm = cpu_seconds(lambda: [pose_solver.solve(control_rig, facepalm) for _ in range(100)]) / 100
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ALTIVERSE_CACHE"] = folder
        cold, cached = (cpu_seconds(lambda: ClipBaker(library).prepare(rig)) for _ in range(2))
    print(f"a pose with one placed hand: {one_arm * 1000:.2f} ms")
    print(f"{len(library.poses)} poses and {len(library.gestures)} gestures: {cold:.2f} s to bake")
    print(f"from the cache: {cached * 1000:.0f} ms, {cold / cached:.0f} times as fast")


if __name__ == "__main__":
    main()
