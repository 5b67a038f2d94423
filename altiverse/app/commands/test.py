"""`altiverse test`"""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError


def test(
    paths: Annotated[list[Path], typer.Argument(metavar="PACK...", help="Packs, or files in their tests/ folders.")],
    content: Annotated[list[Path] | None, typer.Option(help="A pack that they build on; may be repeated.")] = None,
    only: Annotated[str, typer.Option(metavar="TEXT", help="Only scenarios with this in their name or file's.")] = "",
    seeds: Annotated[int | None, typer.Option(min=1, max=1000, help="How many seeds, whatever the files say.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="This seed alone.")] = None,
) -> None:
    """Run the scenarios in a pack's tests/ folder. Exits with 1 if one fails."""
    from altiverse.app.checking import describe, is_pack
    from altiverse.app.checking.scenes import packs_in, without_built_in
    from altiverse.app.scenarios.loading import load_scenarios, pack_of, scenario_files
    from altiverse.app.scenarios.running import run_scenario
    from hfusm.problems import Problem, Problems

    if seed is not None and seeds is not None:
        raise AltiverseError("give --seed or --seeds, and not both")
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise AltiverseError(f"{path}: there is no such file or folder")
        found = [path] if path.is_file() and path.suffix.lower() != ".zip" else []
        found = found or [file for pack in packs_in(path) for file in scenario_files(pack)]
        if not found:
            raise AltiverseError(f"{path}: there are no scenarios in a tests/ folder here; `altiverse new` writes one")
        files |= {file: pack_of(file) or file.parent for file in found}
    problems, scenarios = Problems(), []
    for file, pack in files.items():
        packs = without_built_in([*(content or ()), *([pack] if is_pack(pack) else [])])
        loaded = load_scenarios(file, pack, packs, problems)
        scenarios += [(each, packs) for each in loaded if only.casefold() in f"{file.stem} {each.name}".casefold()]
    for problem in problems.all:
        echo(describe(problem))
    if not scenarios and not problems.error_count:
        raise AltiverseError(f'no scenario has "{only}" in its name')
    failures = 0
    for scenario, packs in scenarios:
        asked = [seed] if seed is not None else seeds or scenario.setting.seeds
        tried = range(asked) if isinstance(asked, int) else asked
        failed = {each: failure for each in tried if (failure := run_scenario(scenario, packs, each))}
        if not failed:
            echo(f"ok      {scenario.name} ({len(tried)} seed{'s' * (len(tried) != 1)})")
            continue
        failures += 1
        first, failure = next(iter(failed.items()))
        echo(f"FAILED  {scenario.name} ({len(failed)} of {len(tried)} seeds; to repeat this, add --seed {first})")
        report = "\n".join([describe(Problem(failure.mark, failure.message)), *failure.details])
        echo(textwrap.indent(report, "  "))
    unread = ", and some files have mistakes" if problems.error_count else ""
    echo(f"{len(scenarios) - failures} passed, {failures} failed{unread}.")
    if failures or problems.error_count:
        raise typer.Exit(1)
