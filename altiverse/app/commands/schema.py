"""`altiverse schema`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.outputs import unless_input
from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError


def schema(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to write them. A pack gets them in its schemas/ folder.")
    ] = Path("schemas"),
) -> None:
    """Write a JSON Schema for each kind of file, which gives completion in editors."""
    from altiverse.app.checking import is_pack
    from altiverse.app.schemas import FOLDER, schema_files

    folder = folder / FOLDER if is_pack(folder) else folder
    try:
        with unless_input(*folder.glob("*.schema.json")):
            files = schema_files([folder.parent] if folder.name == FOLDER and is_pack(folder.parent) else [])
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (folder / name).write_text(text, "utf-8")
    except OSError as error:
        raise AltiverseError(f"cannot write the schemas in {folder}: {error.strerror}") from None
    echo(f"Wrote {len(files)} schemas in {folder}. To use one, begin a file with a line such as:")
    echo(f"# yaml-language-server: $schema=../{folder.absolute().name}/moods.schema.json")
