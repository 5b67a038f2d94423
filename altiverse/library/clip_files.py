"""Finds the file that a gesture's `clip` names. A pack may come from anyone, so it reads only its own files."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from altiverse.library.schema.gestures import Gesture
from hfusm.definition.reader import Node
from hfusm.problems import Problems
from skeleton.core.clip import Clip

MOTION_FILES = (".bvh", ".fbx", ".glb", ".gltf", ".vrma", ".vrm")
_MOST_HASHES = 16
_GESTURE_KEYS = ("gesture", "answer", "use")


class ClipFile(NamedTuple):
    path: Path  # it may not exist
    animation: str


def find_clip(clip: Node, packs: Sequence[Path]) -> ClipFile | None:
    """None if it lies outside `packs`. A # may be part of the file's name, or begin the animation's."""
    folder = Path(clip.mark.file).parent  # after `extends`, that of the file which names the clip
    bases, roots = (folder, folder.parent, *packs), (folder, *packs)
    parts = (clip.text or "").replace("\\", "/").split("#", _MOST_HASHES)
    readings = [("#".join(parts[:cut]), "#".join(parts[cut:])) for cut in range(1, len(parts) + 1)]
    for file, animation in readings:
        # Judged as text first, so that a network share is never even looked at.
        for path in (base / file for base in bases if _within(base / file, roots)):
            if os.path.isfile(path):  # noqa: PTH113 (Path's own raises for a name that is too long)
                is_own = _within(path.resolve(), [root.resolve() for root in roots])
                return ClipFile(path.absolute(), animation) if is_own else None
    file, animation = next((r for r in readings if r[0].lower().endswith(MOTION_FILES)), readings[0])
    if not _within(folder / file, roots) or any(os.path.isfile(base / file) for base in bases):  # noqa: PTH113
        return None
    return ClipFile((folder / file).absolute(), animation)


def trim_clip(clip: Clip, gesture: Gesture, node: Node, problems: Problems) -> Clip:
    """From its `start` to its `end`, at the nearest frames."""
    if gesture.start is None and gesture.end is None:
        return clip
    from skeleton.blend.root_rotation import trimmed  # loads numba, which most readers of packs do without

    final, lasts = len(clip.frames) - 1, f"but the clip lasts {clip.duration:.2f} s"
    first = round((gesture.start or 0.0) * clip.fps)
    last = final if gesture.end is None else round(gesture.end * clip.fps)
    if first and first >= final:
        problems.error(node.at("start").mark, f'"start" is at {gesture.start:g} s, {lasts}')
        return clip
    if last > final + 1:
        problems.warn(node.at("end").mark, f'"end" is at {gesture.end:g} s, {lasts}')
    return trimmed(clip, first, min(max(last, first + 1), final))


def without_gestures(node: Node, names: Collection[str]) -> Node:
    """A definition with no mention of these gestures, so that it loads though they do not."""

    def is_named(child: Node) -> bool:
        return (child.get("name") or child).text in names

    value = node.value
    if isinstance(value, list):
        value = [without_gestures(child, names) for child in value]
    elif isinstance(value, dict):
        value = {}
        for key, child in node.mapping.items():
            if key not in _GESTURE_KEYS:
                value[key] = without_gestures(child, names)
            elif isinstance(child.value, list):
                if kept := [entry for entry in child.value if not is_named(entry)]:
                    value[key] = Node(child.mark, kept, "", child.key_mark)
            elif not is_named(child):
                value[key] = without_gestures(child, names)
    return Node(node.mark, value, node.raw, node.key_mark)


def _within(path: Path, roots: Sequence[Path]) -> bool:
    whole = Path(os.path.normpath(path.absolute()))
    return any(whole.is_relative_to(os.path.normpath(root.absolute())) for root in roots)
