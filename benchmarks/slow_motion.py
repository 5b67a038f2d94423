"""Slows a process's clock, so that a machine with no core to spare can still measure the CPU that a load needs.

As a script, it is the `altiverse` command in slow motion.
"""

import selectors
import time

FACTOR = 5


def slow_down():
    monotonic, select = time.monotonic, selectors.DefaultSelector.select
    time.monotonic = lambda: monotonic() / FACTOR
    selectors.DefaultSelector.select = lambda selector, timeout=None: select(selector, timeout and timeout * FACTOR)


if __name__ == "__main__":
    slow_down()
    from altiverse.app.cli import main

    main()
