"""How a file became a model, for `altiverse inspect`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FoundBone:
    joint: str  # its name in the file
    how: str  # "name", "shape", "yaml", or the format that declared it


@dataclass(frozen=True)
class Report:
    format: str
    bones: dict[str, FoundBone]
    missing: list[str]  # humanoid bones that the file lacks
    height: float  # metres, as loaded
    file_height: float  # in the file's own unit
    up: str  # the file's axes, such as "+y"
    facing: str
    arm_angle: float  # degrees by which the file's upper arms rest away from the T-pose
    clips: list[str]
    hidden: list[str]  # meshes that are not drawn
    sidecar: str | None
    notes: list[str]
