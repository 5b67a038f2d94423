"""The figures of a frame in docs/performance.md, beside Panda3D's Actor, in one run.

python benchmarks/speed.py [posing] [one] [thousand] [ten-thousand] [threads] [memory] [stage] [drawing]
"""

import os
import sys

os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's software renderer then draws on this thread

import posing
import stage
import world

if __name__ == "__main__":
    rows = {"posing": posing.main, **world.ROWS, **stage.ROWS}
    for row in sys.argv[1:] or rows:
        rows[row]()
