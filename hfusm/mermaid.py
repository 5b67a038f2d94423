"""A machine as the text of a Mermaid state diagram."""

import re
from collections.abc import Iterator

from hfusm.explain import describe
from hfusm.machine import Machine
from hfusm.statechart import State


def diagram(machine: Machine) -> str:
    """States nest as boxes. A blend's children are parallel regions, and the other modes are drawn with arrows."""
    return "\n".join(["stateDiagram-v2", *_indented(_box(machine, machine.states[0]))]) + "\n"


def _box(machine: Machine, state: State) -> Iterator[str]:
    # Ids are made up, since a name may be one of Mermaid's own words or hold any character.
    name = _escaped(state.name or machine.name)
    actions = [_action(key, node.plain()) for key, node in state.do.mapping.items()] if state.do else []
    if not state.children:
        yield f'state "{name}" as s{state.index}'
        yield from (f"s{state.index} : {_escaped(action)}" for action in actions)
        return
    yield f'state "{name} ({_escaped(", ".join([state.mode, *actions]))})" as s{state.index} {{'
    yield from _indented(_contents(machine, state))
    yield "}"


def _contents(machine: Machine, parent: State) -> Iterator[str]:
    children = [machine.states[child] for child in parent.children]
    for child in children:
        if parent.mode == "blend" and child is not children[0]:
            yield "--"
        yield from _box(machine, child)
        if parent.mode == "blend":
            yield _arrow("[*]", f"s{child.index}", _when(child))
    if parent.mode == "choose":
        draw = f"draw{parent.index}"
        yield f"state {draw} <<choice>>"
        yield _arrow("[*]", draw)
        for child in children:
            cooldown = f"cooldown {child.cooldown:g} s" if child.cooldown else ""
            yield _arrow(draw, f"s{child.index}", f"weight {child.weight:g}", _when(child), cooldown, _ending(child))
    elif parent.mode == "sequence":
        yield _arrow("[*]", f"s{children[0].index}", _when(children[0]))
        for child, following in zip(children, [*children[1:], children[0] if parent.loop else None], strict=True):
            target = f"s{following.index}" if following else "[*]"
            yield _arrow(f"s{child.index}", target, _ending(child), _when(following) if following else "")
    elif parent.mode == "flow":
        yield _arrow("[*]", f"s{parent.initial}")
        yield from (_arrow(f"s{move.source}", f"s{move.target}", describe(move)) for move in parent.transitions)


def _arrow(source: str, target: str, *notes: str) -> str:
    label = _escaped(", ".join(filter(None, notes)))
    return f"{source} --> {target}" + (f" : {label}" if label else "")


def _when(state: State) -> str:
    return f"when {state.when}" if state.when else ""


def _ending(state: State) -> str:
    seconds = " to ".join(f"{length:g}" for length in dict.fromkeys(state.duration or ()))
    return " or ".join(filter(None, [f"{seconds} s" if seconds else "", f"until {state.until}" if state.until else ""]))


def _action(key: str, value: object) -> str:
    return f"{key} {' '.join(map(str, value)) if isinstance(value, dict | list) else value}"[:60]


def _escaped(text: str) -> str:
    return re.sub(r"[^\w .,/()'!?+*=-]|-(?=-)", lambda found: f"#{ord(found[0])};", " ".join(text.split()))


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"    {line}" for line in lines)
