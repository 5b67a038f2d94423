"""Reading a model's bytes within the limits, and saying what to do with a file of the wrong kind."""

from pathlib import Path

from altiverse.errors import AltiverseError, suggest

MAX_BYTES = 256 * 2**20
MAX_JOINTS = 1024
MAX_TEXTURE = 8192
MAX_SECONDS = 1800

_CONVERT = "open it in Blender and use File > Export > glTF 2.0 to save a .glb"
_BY_START = {
    b"BLENDER": f"it is a Blender project; {_CONVERT}",
    b"PK\x03\x04": "it is a zip archive; unpack it and name the model inside",
    b"version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    b"<!DOCTYPE": "it is a web page, not a model; download the file itself",
}
_FOREIGN = {".obj", ".dae", ".blend", ".3ds", ".max", ".pmx", ".pmd", ".stl", ".usd", ".usdz", ".egg", ".bam"}


class Budget:
    """Counts what a file decodes to, before the memory is taken."""

    def __init__(self) -> None:
        self.left = MAX_BYTES

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise AltiverseError("it decodes to more than the limit of 256 MB; simplify it or shrink its textures")


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise AltiverseError("it is a folder; name the file inside it")
        if not path.is_file():
            kin = [other.name for other in path.parent.glob("*.*")] if path.parent.is_dir() else []
            hint = suggest(path.name, kin)
            raise AltiverseError("there is no such file" + (hint if "did you mean" in hint else "; check the path"))
        if path.stat().st_size > MAX_BYTES:
            raise AltiverseError("it is larger than the limit of 256 MB")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise AltiverseError(f"it cannot be read: {getattr(error, 'strerror', error)}") from None


def refuse_other_formats(path: Path, data: bytes) -> None:
    if not data:
        raise AltiverseError("it is empty; download or export it again")
    for start, advice in _BY_START.items():
        if data[: len(start)].lower() == start.lower():
            raise AltiverseError(advice)
    if path.suffix.lower() in _FOREIGN and not data.startswith(b"glTF"):
        raise AltiverseError(f"Altiverse does not read {path.suffix[1:].upper()} files; {_CONVERT}")
