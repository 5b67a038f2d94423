"""Spoils one argument or attribute at a time, and lists what came of it other than success or an AltiverseError."""

import inspect
import math

import numpy as np

from altiverse import AltiverseError

JUNK = (None, "nope", "\ud800", "x" * 5000, b"x", [], [None], (1, 2), {"a": []}, math.nan, -1, 10**400, object())
JUNK += (np.zeros(2),)


def _raw_error(action, *after):
    try:
        action()
    except AltiverseError:
        return None
    except Exception as error:
        return f"{error!r:.90}"
    try:
        for step in after:  # what was accepted must not go off later
            step()
    except Exception as error:
        return f"later {error!r:.90}"
    return None


def raw_errors_of_call(function, sound, use=lambda result: None, skip=""):
    """`sound` has the arguments of a call that works. `use` tries out what a call has returned."""
    use(function(**sound))
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        spared = name in skip.split() or parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        for junk in () if spared else JUNK:
            results = []
            call = lambda: results.append(function(**{**sound, name: junk}))  # noqa: B023, E731
            if error := _raw_error(call, lambda: use(results[0])):  # noqa: B023
                found.setdefault(f"{function.__qualname__}({name}=)", f"{junk!r:.20}: {error}")
    return found


def raw_errors_of_methods(thing, sound, step=lambda: None, skip=""):
    """Of every public method that takes something. `sound` gives the arguments by name, or by "method.name"."""
    found = {}
    for name, method in inspect.getmembers_static(type(thing), inspect.isfunction):
        ours = method.__module__.startswith(("altiverse", "ui_mirror"))
        if ours and name[0] != "_" and name not in skip.split():
            parameters = list(inspect.signature(method).parameters.values())[1:]
            needed = [p.name for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
            arguments = {key: sound.get(f"{name}.{key}", sound.get(key)) for key in needed}
            found |= raw_errors_of_call(getattr(thing, name), arguments, lambda _: step()) if parameters else {}
    return found


def unguarded(thing, step=lambda: None, besides=()):
    """The public attributes that take a value which can mean nothing, or refuse one with another kind of error."""
    names = {*vars(thing), *(name for name in dir(type(thing)) if not callable(inspect.getattr_static(thing, name)))}
    found = {}
    for name in sorted(name for name in names - set(besides) if name[0] != "_"):
        before = getattr(thing, name)
        for junk in ("no\0pe", np.full(7, math.nan)):
            try:
                setattr(thing, name, junk)
            except AltiverseError:
                continue
            except Exception as error:
                found[f"{type(thing).__name__}.{name}"] = f"{error!r:.90}"
            else:
                if not isinstance(junk, str):
                    found[f"{type(thing).__name__}.{name}"] = "accepted"
                setattr(thing, name, before)
    thing.health = 3
    thing.health += 1
    step()
    assert thing.health == 4
    return found


def accepted(thing, **values):
    """Those of these assignments that are not refused."""
    found = {}
    for name, value in values.items():
        try:
            setattr(thing, name, value)
        except AltiverseError:
            continue
        found[f"{type(thing).__name__}.{name}"] = "accepted"
    return found


def entity_names():
    from ursina import Entity

    return dir(Entity(add_to_scene_entities=False))
