"""Every frame-time figure in docs/performance.md, beside Panda3D's Actor, in one run: `python benchmarks/speed.py`."""

import os

os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's software renderer then draws on this thread

import posing
import stage
import world

if __name__ == "__main__":
    for part in (posing, world, stage):
        print(f"\n{(part.__doc__ or '').splitlines()[0]}")
        part.main()
