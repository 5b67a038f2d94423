"""Which skills are worth choosing from.

Left alone, spreading activation lowers its threshold until something runs, however pointless or final. That is how
the robot whose sander has been taken comes to paint itself, and can then never sand.
"""

from collections.abc import Collection, Mapping

from altiverse.actors.goals.schema import Skill

Skills = Mapping[str, Skill]


def worthwhile(skills: Skills, true: set[str], goals: Collection[str]) -> list[str]:
    """The skills that can run, lead to an open goal that is within reach, and shut out no other."""
    wanted = {goal for goal in goals if goal not in true}
    safe = {name: skill for name, skill in skills.items() if not _shuts_out(skills, skill, true, wanted)}
    # Where two goals each shut out the other, one is better than none.
    if all(name not in safe for name, skill in skills.items() if wanted.intersection(skill.adds)):
        safe = dict(skills)
    reachable = _reachable(safe, true)
    usable = {name: skill for name, skill in safe.items() if reachable.issuperset(skill.needs)}
    while True:
        helping = [name for name, skill in usable.items() if wanted.intersection(skill.adds)]
        missing = {sensor for name in helping for sensor in usable[name].needs} - true
        if missing <= wanted:
            return [name for name in helping if true.issuperset(usable[name].needs)]
        wanted |= missing


def _reachable(skills: Skills, true: set[str]) -> set[str]:
    """All that could be made true, if nothing were ever deleted."""
    reached = set(true)
    while gained := {s for skill in skills.values() if reached.issuperset(skill.needs) for s in skill.adds} - reached:
        reached |= gained
    return reached


def _shuts_out(skills: Skills, skill: Skill, true: set[str], wanted: set[str]) -> bool:
    """Whether it deletes for good something without which another open goal cannot be met."""
    lost = {sensor for sensor in skill.deletes if not any(sensor in other.adds for other in skills.values())}
    while lost:
        dead = [other for other in skills.values() if lost.intersection(other.needs)]
        kept = {sensor for other in skills.values() if other not in dead for sensor in other.adds}
        gone = {sensor for other in dead for sensor in other.adds} - kept - true - lost - set(skill.adds)
        if not gone:
            break
        lost |= gone
    return bool(lost & wanted)
