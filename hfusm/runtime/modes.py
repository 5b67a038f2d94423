"""Kernel helpers for one instance: how each mode sets its children's goals, and when a state's turn is over.

`states` is the machine's table and `cells` the instance's; `layout` describes both.
"""

import math
from typing import Any

from altiverse_kernels.jit import helper, inlined
from hfusm.runtime.layout import CHOOSE, ENTER, EXIT, FLOW, HALF, INSTANT, NONE, SEQUENCE

_LN2 = math.log(2)


@inlined
def remaining(half_lives: float) -> float:
    return math.exp(-_LN2 * half_lives)


@inlined
def enter(state: Any, cell: Any) -> None:
    cell.active = cell.entered = cell.restart = True
    cell.entries += 1
    cell.age = 0.0
    cell.waiting = state.awaits
    cell.has_chosen = False


@inlined
def leave(state: Any, cell: Any) -> None:
    if cell.active:
        cell.active = cell.waiting = False
        cell.cooldown = state.cooldown


@inlined
def _follow_goal(state: Any, cell: Any, parent: Any) -> None:
    if cell.goal < EXIT:
        leave(state, cell)
    elif cell.goal > ENTER and parent.active and not cell.active:
        enter(state, cell)


@inlined
def blend(states: Any, cells: Any, parent: int) -> None:
    child = states[parent].first_child
    while child != NONE:
        cell = cells[child]
        is_free = cells[parent].live and (cell.active or cell.cooldown <= INSTANT)
        cell.goal = min(1.0, cell.truth * cell.factor) if is_free else 0.0
        _follow_goal(states[child], cell, cells[parent])
        child = states[child].next_sibling


@inlined
def take_turns(states: Any, cells: Any, parent: int, luck: float) -> None:
    """`choose` and `sequence`: one child at a time. `luck`, from 0 to 1, settles a draw."""
    state, cell = states[parent], cells[parent]
    if cell.restart or not cell.active:
        cell.current = NONE
    ended = cell.current
    if cell.active and (ended == NONE or cells[ended].over):
        following = NONE
        if ended != NONE:
            leave(states[ended], cells[ended])
        if state.mode == CHOOSE:
            following = _draw(states, cells, state.first_child, luck)
        else:
            if ended != NONE:
                following = _next_step(states, cells, states[ended].next_sibling)
            if following == NONE and (cell.restart or state.loop):
                following = _next_step(states, cells, state.first_child)
        if following != NONE:
            enter(states[following], cells[following])
        cell.current = following
    child = state.first_child
    while child != NONE:
        goal = 1.0 if state.mode == CHOOSE else min(1.0, cells[child].factor)
        cells[child].goal = goal if child == cell.current else 0.0
        child = states[child].next_sibling


@inlined
def _odds(state: Any, cell: Any) -> Any:
    return state.weight * cell.factor * cell.truth if cell.truth >= EXIT and cell.cooldown <= INSTANT else 0.0


@helper
def _draw(states: Any, cells: Any, first: int, luck: float) -> int:
    total, child = 0.0, first
    while child != NONE:
        total += _odds(states[child], cells[child])
        child = states[child].next_sibling
    drawn, ticket, child = NONE, luck * total, first
    while child != NONE and ticket >= 0.0:
        odds = _odds(states[child], cells[child])
        if odds > 0.0:
            drawn, ticket = child, ticket - odds
        child = states[child].next_sibling
    return drawn


@helper
def _next_step(states: Any, cells: Any, child: int) -> int:
    """The first of `child` and its later siblings that a sequence does not skip."""
    while child != NONE:
        cell = cells[child]
        if cell.truth >= HALF and cell.factor > ENTER and cell.cooldown <= INSTANT:
            break
        child = states[child].next_sibling
    return child


@inlined
def flow(
    states: Any, cells: Any, parent: int, transitions: Any, truths: Any, events: Any, flux: Any, dt: float
) -> None:
    """While the parent is out, the shares stand still, and so fade with it."""
    state, cell = states[parent], cells[parent]
    child = state.first_child
    while child != NONE:
        if cell.restart:
            cells[child].share = 1.0 if child == state.initial else 0.0
        if cell.restart or cells[child].share == 0.0:
            cells[child].age = 0.0
        flux[child].arriving = flux[child].rate = 0.0
        child = states[child].next_sibling

    # What arrives is kept apart until the end, so that nothing makes two hops in a tick.
    end = state.transition_end if cell.active else state.transition_start
    for index in range(state.transition_start, end):
        move = transitions[index]
        source, target = cells[move.source], cells[move.target]
        pull = _pull(move, source, truths)
        if move.half_life > 0.0:
            flux[move.source].rate += pull / move.half_life
        elif move.event == NONE or (events[move.event] and not cell.deaf):
            moved = source.share * pull
            source.share -= moved
            flux[move.target].arriving += moved
            if moved > ENTER and move.source == move.target:
                leave(states[move.source], source)
            if moved > 0.0 and move.event != NONE and not target.active:
                target.deaf = True
    for index in range(state.transition_start, end):
        move = transitions[index]
        source = cells[move.source]
        if move.half_life > 0.0 and flux[move.source].rate > 1e-200:
            part = _pull(move, source, truths) / move.half_life / flux[move.source].rate
            flux[move.target].arriving += source.share * (1.0 - remaining(dt * flux[move.source].rate)) * part

    child = state.first_child
    while child != NONE:
        member = cells[child]
        kept = member.share * remaining(dt * flux[child].rate) if flux[child].rate > 0.0 else member.share
        member.share = min(1.0, flux[child].arriving + (kept if kept > 1e-15 else 0.0))
        member.goal = min(1.0, member.share * member.factor)
        _follow_goal(states[child], member, cell)
        child = states[child].next_sibling


@inlined
def is_flowing(cells: Any, transitions: Any, truths: Any) -> bool:
    """Whether a transition would move anything with no event."""
    flowing = False
    for index in range(len(transitions)):
        move = transitions[index]
        if move.half_life > 0.0 or move.event == NONE:
            flowing |= cells[move.source].share > 0.0 and _pull(move, cells[move.source], truths) > 0.0
    return flowing


@inlined
def _pull(move: Any, source: Any, truths: Any) -> Any:
    return truths[move.when] if source.age >= move.after - INSTANT else 0.0


@inlined
def mark_endings(states: Any, cells: Any, truths: Any) -> None:
    """Children first, so that a parent ends in the same tick as the last step of its sequence."""
    for index in range(len(states) - 1, -1, -1):
        state, cell = states[index], cells[index]
        if not cell.active:
            continue
        busy, current = cell.waiting, cell.current
        if state.first_child == NONE:
            pass
        elif cell.restart or (state.mode == SEQUENCE and state.loop):
            busy |= cell.restart or index == 0
        elif state.mode == SEQUENCE:
            if current != NONE:
                busy |= not cells[current].over or _next_step(states, cells, states[current].next_sibling) != NONE
        elif state.mode == CHOOSE:
            cell.has_chosen |= current == NONE or cells[current].over
            busy |= not cell.has_chosen
        else:
            child = state.first_child
            while child != NONE:
                busy |= cells[child].active and (cells[child].busy or (state.mode == FLOW and states[child].has_exit))
                child = states[child].next_sibling
        cell.busy = busy
        is_done = cell.age >= cell.length - INSTANT or truths[state.until] >= HALF or (state.waits and not busy)
        cell.over = is_done or cell.truth < EXIT or cell.factor == 0.0
