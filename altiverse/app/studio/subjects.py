"""Which files the studio loads, and which of them an avatar can perform."""

from pathlib import Path

from altiverse.app.checking import is_pack, lies_in
from altiverse.errors import AltiverseError
from altiverse.library.catalogue import Catalogue
from altiverse.library.packs import File, is_definition, kind_of, packs_for
from altiverse.library.zips import is_zip, unzipped

PERFORMED = ("moods", "gestures", "poses", "expressions", "temperaments", "items")


def packs_to_watch(path: Path) -> list[Path]:
    if not path.exists():
        raise AltiverseError(f"{path}: there is no such file or folder")
    if is_zip(path):
        return [path]
    if not path.is_dir():
        if (kind := kind_of(path)) not in PERFORMED:
            raise AltiverseError(f"{path} is one of the {kind}, and the studio shows {', '.join(PERFORMED)}")
        return packs_for(path)
    if is_pack(path) or packs_for(path) != [path]:
        return packs_for(path)
    # A pack that has no folders yet is watched too, so that its first file shows when it is saved.
    return [path, *sorted(file for file in path.iterdir() if is_definition(file.name))]


def subjects_in(catalogue: Catalogue, path: Path) -> list[File]:
    files = (source.file for kind in PERFORMED for source in catalogue.sources[kind].values())
    return [file for file in files if lies_in(file.path, [unzipped(path)])]
