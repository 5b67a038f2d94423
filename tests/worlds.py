"""Small helpers for tests that run a World."""

from textwrap import dedent

from altiverse import Event


def write_pack(folder, **files):
    """`moods__shy="..."` writes moods/shy.yaml."""
    for name, text in files.items():
        path = folder.joinpath(*name.split("__")).with_suffix(".yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
    return folder


def run(world, seconds, fps=20):
    for _ in range(round(seconds * fps)):
        world.step(1 / fps)


def run_until(world, condition, seconds=30, fps=20):
    for _ in range(round(seconds * fps)):
        if condition():
            return
        world.step(1 / fps)
    raise AssertionError(f"it did not happen within {seconds} s")


def heard(world, kind=Event):
    """A list that fills with the world's events of this kind."""
    events = []
    world.on(kind, events.append)
    return events
