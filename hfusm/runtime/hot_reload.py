"""Making running state fit a machine that has been edited."""

import numpy as np

from hfusm.runtime.layout import NONE
from hfusm.runtime.tables import Records, tables_of
from hfusm.statechart import Statechart


def adopt_cells(new: Statechart, old: Statechart, cells: Records) -> None:
    """Repair `cells`, (count, states), copied by path from a run of `old`.

    A state's children start afresh if its mode changed, or if the child that was running is gone.
    """
    table = tables_of(new).states
    renumbered = np.array([*(new.paths.get(state.path, NONE) for state in old.states), NONE])
    was_running = cells["current"] != NONE
    cells["current"] = renumbered[cells["current"]]
    cells["restart"] |= was_running & (cells["current"] == NONE)
    cells["length"] = np.clip(cells["length"], table["shortest"], table["longest"])
    cells["cooldown"] = np.minimum(cells["cooldown"], table["cooldown"])
    cells["waiting"] &= table["awaits"]
    for state in new.states:
        if state.path not in old.paths or not state.children:
            continue
        before = old.states[old.paths[state.path]]
        is_changed = before.mode != state.mode or not before.children
        cells["restart"][:, state.index] |= is_changed
        if state.mode == "flow":
            shares = cells["share"][:, state.children] * [
                new.states[child].path in old.paths for child in state.children
            ]
            is_empty = is_changed | (shares.sum(axis=1) < 1e-9)
            shares[is_empty] = np.equal(state.children, state.initial)
            cells["share"][:, state.children] = shares / shares.sum(axis=1, keepdims=True)
            cells["restart"][:, state.index] |= is_empty
