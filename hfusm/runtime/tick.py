"""The kernel: one tick of many instances."""

import math
from typing import Any

import numpy as np

from altiverse_kernels.direct import direct
from altiverse_kernels.jit import helper, inlined, kernel
from altiverse_kernels.prefetch import prefetch_row
from hfusm.runtime.inference import centroid, evaluate, fire_rules, rules_changed
from hfusm.runtime.layout import BLEND, FLOW, HALF, INSTANT, NONE
from hfusm.runtime.modes import blend, enter, flow, is_flowing, leave, mark_endings, remaining, take_turns

_DRAW, _DURATION = 0, 1


@direct
@kernel
def tick(dt: float, rows: Any, tables: Any, memory: Any, public: Any) -> bool:
    """Step each of `rows`. False, with nothing changed, if one of them does not exist. `Run` describes the arrays."""
    variables, code, curves, conclusions, states, transitions, sends, states_code = tables
    all_cells, dice, mail, at_rest, concluded, values, truths, fired, outline, bends, events, flux = memory
    inputs, level, weights, outputs, strengths, finished, stirred = public
    for row in rows:
        if row < 0 or row >= len(level):
            return False

    for place in range(len(rows)):
        row, following = rows[place], rows[min(place + 1, len(rows) - 1)]
        prefetch_row(all_cells, following)
        prefetch_row(weights, following)
        prefetch_row(concluded, following)
        prefetch_row(outputs, following)
        prefetch_row(dice, following)
        cells, is_due, has_moved = all_cells[row], not at_rest[row], False
        for slot in range(len(variables)):
            variable = variables[slot]
            value = inputs[row, variable.column] if slot < inputs.shape[1] else outputs[row, variable.column]
            values[slot] = _clip(variable.default if math.isnan(value) else value, variable.low, variable.high)
        for event in range(mail.shape[1]):
            events[event] = mail[row, event]
            is_due |= events[event]
            mail[row, event] = False

        for slot in range(inputs.shape[1], len(variables)):
            output = variables[slot]
            evaluate(code, output.code_start, output.code_end, curves, values, cells, truths)
            if rules_changed(output, truths, concluded[row]) or not at_rest[row]:
                count = fire_rules(output, conclusions, truths, strengths[row], fired)
                value = centroid(output, fired[:count], curves, outline, bends)
                outputs[row, output.column], has_moved = value, True
                values[slot] = _clip(value, output.low, output.high)
        evaluate(code, states_code, len(code), curves, values, cells, truths)

        # Most ticks bring no news, and setting the goals again would leave them as they are.
        is_due |= _pass_time(states, cells, truths, weights[row], dt)
        root = cells[0]
        goal = _clip(level[row] * root.factor, 0.0, 1.0)
        is_due |= goal != root.goal or is_flowing(cells, transitions, truths)
        if is_due:
            active = _count_active(cells)
            mark_endings(states, cells, truths)
            finished[row] |= root.active and not root.busy
            root.goal = goal
            if goal == 0.0:
                leave(states[0], root)
            elif not root.active:
                enter(states[0], root)
                finished[row] = False
            entered = _set_goals(states, cells, transitions, sends, truths, events, mail[row], dice[row], flux, dt)
            at_rest[row] = not entered and _count_active(cells) == active
        stirred[row] = is_due or has_moved
        _ease(states, cells, dt)
        dice[row].tick += np.uint64(1)
    return True


@inlined
def _clip(value: float, low: float, high: float) -> float:
    """NaN gives `low`."""
    return min(value, high) if value > low else low


@inlined
def _pass_time(states: Any, cells: Any, truths: Any, weights: Any, dt: float) -> bool:
    """Returns whether a condition or a weight has changed, a cooldown has run out, or a turn has come to its end."""
    is_news = False
    for index in range(len(states)):
        state, cell = states[index], cells[index]
        truth, factor = truths[np.uint32(state.when)], _clip(weights[index], 0.0, 1e12)
        age, cooldown = cell.age + dt, max(0.0, cell.cooldown - dt)
        is_news |= (truth != cell.truth) | (factor != cell.factor) | ((cooldown <= INSTANT) & (cell.cooldown > INSTANT))
        is_done = (age >= cell.length - INSTANT) | (truths[np.uint32(state.until)] >= HALF)
        is_news |= is_done & cell.active & (not cell.over)
        cell.truth, cell.factor, cell.age, cell.cooldown = truth, factor, age, cooldown
        cell.entered = cell.deaf = False
    return is_news


@inlined
def _count_active(cells: Any) -> int:
    count = 0
    for index in range(len(cells)):
        count += cells[index].active
    return count


@inlined
def _set_goals(
    states: Any,
    cells: Any,
    transitions: Any,
    sends: Any,
    truths: Any,
    events: Any,
    mail: Any,
    dice: Any,
    flux: Any,
    dt: float,
) -> bool:
    """Parents first, so that an entry reaches the bottom of the tree in one tick. Returns whether there was one."""
    entered = False
    for index in range(len(states)):
        state, cell = states[index], cells[index]
        cell.live = cell.goal > 0.0 and (index == 0 or cells[state.parent].live)
        if cell.entered:
            entered = True
            cell.deaf |= index != 0 and cells[state.parent].deaf
            cell.length = state.shortest
            if state.longest > state.shortest:
                cell.length += (state.longest - state.shortest) * _chance(dice, state.salt * 2 + _DURATION)
            for send in range(state.send_start, state.send_end):
                mail[sends[send]] = True
        if state.first_child != NONE:
            child = state.first_child if cell.restart or not cell.active else NONE
            while child != NONE:
                leave(states[child], cells[child])
                child = states[child].next_sibling
            if state.mode == BLEND:
                blend(states, cells, index)
            elif state.mode == FLOW:
                flow(states, cells, index, transitions, truths, events, flux, dt)
            else:
                take_turns(states, cells, index, _chance(dice, state.salt * 2 + _DRAW))
        cell.restart = False
    return entered


@inlined
def _ease(states: Any, cells: Any, dt: float) -> None:
    fade, left = 0.0, 0.0
    for index in range(len(states)):
        state, cell = states[index], cells[index]
        if state.fade != fade:  # most states inherit theirs, so this is seldom computed
            fade = state.fade
            left = remaining(dt / fade) if fade > 1e-9 else 0.0
        gap = (cell.degree - cell.goal) * left
        cell.degree = _clip(cell.goal + gap, 0.0, 1.0) if abs(gap) > 1e-12 else cell.goal
        cell.activation = cell.degree * cells[state.parent].activation if index else cell.degree


@inlined
def _scramble(bits: Any) -> Any:
    """SplitMix64."""
    bits += np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def _chance(dice: Any, purpose: int) -> Any:
    """From 0 up to 1, and a function of the seed, the instance's key, its tick and `purpose` alone."""
    bits = _scramble(_scramble(_scramble(_scramble(dice.seed) ^ dice.key) ^ dice.tick) ^ np.uint64(purpose))
    return (bits >> np.uint64(11)) * 2.0**-53
