"""`altiverse simulate`"""

import json
import math
import re
from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.options import TargetName
from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError


def simulate(
    mood: Annotated[str, typer.Argument(help="A mood, compound gesture or temperament: its name or its file.")],
    seconds: Annotated[float, typer.Option(help="How long it runs, in the avatar's time.")] = 60.0,
    seed: Annotated[int, typer.Option(help="The same seed gives the same run.")] = 1,
    level: Annotated[float, typer.Option(help="How strongly the mood is felt, from 0 to 1.")] = 1.0,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE[@SECONDS]", help="Hold an input or a sense; may be repeated."),
    ] = None,
    events: Annotated[
        list[str] | None, typer.Option("--send", metavar="EVENT[@SECONDS]", help="Send an event; may be repeated.")
    ] = None,
    lines: Annotated[
        list[str] | None, typer.Option("--hear", metavar="LINE[@SECONDS]", help="Someone says this; may be repeated.")
    ] = None,
    additions: Annotated[
        list[str] | None,
        typer.Option("--add", metavar="NAME=AMOUNT[@SECONDS]", help="Add to a variable; may be repeated."),
    ] = None,
    personality: Annotated[str | None, typer.Option(help="A personality from the packs.")] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    target: TargetName = None,
    why: Annotated[list[str] | None, typer.Option(metavar="STATE", help="Explain a state; may be repeated.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="F.png", help="Draw the activations and the membership functions.")
    ] = None,
) -> None:
    """Run a mood with no window: time share per state, gestures, and rules fired."""
    from altiverse import checks
    from altiverse.app.machines import find_machine
    from altiverse.app.simulation import report, trial

    seconds = checks.number("--seconds", seconds, trial.TICK, trial.LONGEST)
    level = checks.number("--level", level, 0, 1)
    cues = [trial.TimedInput(*_setting(text, seconds)) for text in settings or ()]
    cues += [trial.TimedInput(*_timed(text, "--send", seconds), kind="send") for text in events or ()]
    cues += [trial.TimedInput(*_timed(text, "--hear", seconds), kind="hear") for text in lines or ()]
    cues += [trial.TimedInput(*_setting(text, seconds, "--add"), kind="add") for text in additions or ()]
    if plot is not None:
        from altiverse.app.simulation.plot import check_destination, write_plot

        check_destination(plot)
    found = find_machine(mood, content or ())
    trace = trial.run(found, trial.TrialPlan(seconds, seed, level, personality, cues, why or [], target))
    summary = report.summarise(trace)
    echo(json.dumps(summary, indent=2) if as_json else report.as_text(trace, summary))
    if plot is not None:
        write_plot(trace, plot)
        echo(f"Wrote {plot}", err=as_json)


def _setting(text: str, seconds: float, option: str = "--set") -> tuple[float, str, float]:
    time, assignment = _timed(text, option, seconds)
    name, equals, value = assignment.partition("=")
    if not equals:
        raise AltiverseError(f'{option} takes NAME=VALUE, such as distance=1, not "{text}"')
    truth = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}.get(value.strip().lower())
    return time, name.strip(), _number(value, f"{option} {text}") if truth is None else truth


def _timed(text: str, option: str, seconds: float) -> tuple[float, str]:
    what, at, when = text.partition("@")
    time = _number(when.strip().removesuffix("s"), f"{option} {text}") if at else 0.0
    if not 0 <= time < seconds:
        raise AltiverseError(f"{option} {text}: the time must be from 0 to under {seconds:g}, when the run ends")
    return time, what.strip()


def _number(text: str, context: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    hint = f"; write {text.replace(',', '.')}, with a point" if re.fullmatch(r"[-+]?\d+,\d+", text) else ""
    raise AltiverseError(f'{context}: "{text}" is not a number{hint}')
