"""The small YAML file beside a model that overrules our guesses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from altiverse.errors import AltiverseError
from hfusm.definition import conversion
from hfusm.definition.reader import Node, read_file
from hfusm.problems import DefinitionError, Problems, quoted
from skeleton.core.humanoid import BONE, BONES, Doubles


class SidecarError(AltiverseError):
    """Its message already starts with the YAML file's name and position."""


class Overrides(Struct, frozen=True):
    height: Annotated[float, Meta(ge=0.1, le=20, description="Metres from the soles to the top of the head")] | None = (
        None
    )
    facing: Literal["+x", "-x", "+y", "-y", "+z", "-z", "x", "y", "z"] | None = None
    bones: dict[str, Annotated[str, Meta(extra={"names": "joints"})] | None] = {}
    show: list[Annotated[str, Meta(extra={"names": "meshes"})]] = []
    hide: list[Annotated[str, Meta(extra={"names": "meshes"})]] = []
    sculpt: bool = True

    @property
    def forward(self) -> Doubles | None:
        if self.facing is None:
            return None
        return np.asarray(np.eye(3)["xyz".index(self.facing[-1])] * (-1 if self.facing[0] == "-" else 1))


@dataclass(frozen=True)
class Sidecar:
    path: Path | None = None
    overrides: Overrides = Overrides()  # noqa: RUF009


def sidecar_path(model: Path) -> Path | None:
    """`knight.glb.yaml`, or else `knight.yaml`."""
    names = (f"{base}.{suffix}" for base in (model.name, model.stem) for suffix in ("yaml", "yml"))
    try:
        return next((path for name in names if (path := model.parent / name).is_file()), None)
    except (OSError, ValueError):
        return None


def read_sidecar(model: Path, joints: list[str], meshes: list[str]) -> Sidecar:
    path = sidecar_path(model)
    if path is None:
        return Sidecar()
    problems = Problems()
    try:
        node = read_file(path)
        if "clip" in node.mapping:  # a gesture that shares its name with its clip
            return Sidecar()
        overrides = conversion.convert(node, Overrides, problems, {"joints": joints, "meshes": meshes})
        _check_bones(node, problems)
        problems.raise_errors()
    except DefinitionError as error:
        raise SidecarError(str(error)) from None
    return Sidecar(path, overrides or Overrides())


def _check_bones(node: Node, problems: Problems) -> None:
    taken: dict[str, str] = {}
    for bone, joint in (node.mapping["bones"].mapping if "bones" in node.mapping else {}).items():
        if bone not in BONE:
            problems.unknown(joint.key_mark, f"there is no humanoid bone {quoted(bone)}", bone, BONES)
        elif joint.text is not None and taken.setdefault(joint.text, bone) != bone:
            problems.error(joint.mark, f'"{joint.text}" is already the {taken[joint.text]}')
