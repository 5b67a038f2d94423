"""Rules about the source that import-linter cannot state."""

import ast
from collections import Counter
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ("altiverse", "altiverse_kernels", "face", "hfusm", "skeleton", "ui_mirror")
INSIDES = {"store", "mind", "roster", "links", "_mind", "_row", "_own_row"}


@cache
def tree(path):
    return ast.parse(path.read_text("utf-8"))


def nodes(*folders):
    for path in (path for folder in folders for path in sorted((ROOT / folder).rglob("*.py"))):
        yield from ((path, node) for node in ast.walk(tree(path)))


def insides_read_by(*folders):
    """These are common words: a layout's `row()` is a call, and only a world's `body` and `voice` count."""
    called = {node.func for _, node in nodes(*folders) if isinstance(node, ast.Call)}
    return [
        f"{path.relative_to(ROOT)}:{node.lineno}: {ast.unparse(node)}"
        for path, node in nodes(*folders)
        if isinstance(node, ast.Attribute)
        and getattr(node.value, "id", "") != "self"
        and (
            node.attr in INSIDES
            or (node.attr == "row" and node not in called)
            or ast.unparse(node).endswith(("world.body", "world.voice"))
        )
    ]


def test_the_mirror_and_actors_do_not_read_a_worlds_insides():
    assert insides_read_by("ui_mirror", "altiverse/actors") == []
    assert insides_read_by("altiverse/engine"), "the engine does, so the search must find that"


def test_no_class_name_is_used_twice():
    names = Counter(node.name for _, node in nodes(*PACKAGES) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
