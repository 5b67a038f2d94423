"""`altiverse new`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError

STARTER = Path(__file__).parent.parent / "starter"


def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The pack's folder.")]) -> None:
    """Start a pack, with a commented example of each kind. Files that are there already are kept."""
    from altiverse.app.schemas import FOLDER, schema_files

    if folder.exists() and not folder.is_dir():
        raise AltiverseError(f"{folder} is a file, and a pack is a folder")
    texts = {
        folder / example.relative_to(STARTER): (
            f"# yaml-language-server: $schema=../{FOLDER}/{example.parent.name}.schema.json\n"
            + example.read_text("utf-8")
        )
        for example in sorted(STARTER.glob("*/*.yaml"))
    }
    texts |= {folder / FOLDER / name: text for name, text in schema_files([STARTER]).items()}
    for path, text in texts.items():
        written = _create(path, text)
        if path.suffix == ".yaml" or not written:
            echo(f"{'wrote' if written else 'kept '} {path}")
    mood = folder / "moods" / "hopeful.yaml"
    quote = '"' if " " in str(folder) else ""
    echo(f"\nThe schemas in {folder / FOLDER} give completion in editors. Next, try:")
    for command, path in (
        ("studio", mood),
        ("simulate", mood),
        ("check", folder),
        ("test", folder),
        ("play --content", folder),
    ):
        echo(f"  altiverse {command} {quote}{path}{quote}")


def _create(path: Path, text: str) -> bool:
    if path.exists() or path.is_symlink() or path.with_suffix(".yml").exists():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise AltiverseError(f"cannot write {path}: {error.strerror}") from None
    return True
