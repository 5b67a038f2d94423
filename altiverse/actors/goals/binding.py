"""Checks the names that a network takes from the game: its things, senses, actions, gestures and moods."""

from collections.abc import Collection

from altiverse.actors.goals.doing import THING_KEYS
from altiverse.actors.goals.network import Network, refuse
from altiverse.actors.goals.perception import SENSES
from altiverse.world import World
from hfusm.problems import Problems, quoted
from skeleton.gait.stances import STANCES


def check_binding(
    network: Network, world: World, things: Collection[str], senses: Collection[str], actions: Collection[str]
) -> None:
    """`senses` are the game's own, whose `of` and `to` may mean anything."""
    problems, library, definition = Problems(), world.library, network.definition
    known: dict[str, Collection[str]] = {
        "thing": things,
        "sense": [*SENSES, *senses],
        "action": actions,
        "gesture": [*library.gestures, *library.compounds, *library.clips],
        "mood": library.moods,
        "stance": STANCES,
    }

    def check(kind: str, name: str | None, *path: str | int) -> None:
        if name is not None and name not in known[kind]:
            problems.unknown(network.node.at(*path).mark, f"there is no {kind} {quoted(name)}", name, known[kind])

    for name, receptor in definition.receptors.items():
        check("sense", receptor.sense, "receptors", name, "sense")
        if receptor.sense in SENSES and receptor.sense not in senses and (kind := SENSES[receptor.sense][1]):
            if receptor.of is None:
                problems.error(network.node.at("receptors", name).mark, f'{receptor.sense} needs "of": a {kind}')
            check(kind, receptor.of, "receptors", name, "of")
            check("thing", receptor.to, "receptors", name, "to")
    kinds = dict.fromkeys(THING_KEYS, "thing") | {"play": "gesture", "feel": "mood", "call": "action"}
    for name, skill in definition.skills.items():
        for index, step in enumerate(skill.do):
            for key, kind in kinds.items():
                check(kind, getattr(step, key), "skills", name, "do", index, "with" if key == "tool" else key)
    if definition.annoyance:
        check("mood", definition.annoyance.mood, "annoyance", "mood")
        check("thing", definition.annoyance.at, "annoyance", "at")
    refuse(problems)
