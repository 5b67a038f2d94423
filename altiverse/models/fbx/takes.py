"""FBX takes as glTF animations: their layers blended, and sampled on the file's own frames."""

import math
import re
from dataclasses import replace

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.fbx.curves import Curve
from altiverse.models.fbx.objects import FbxFile, FbxObject
from altiverse.models.fbx.transforms import Channels, Hierarchy, euler
from altiverse.models.files import MAX_SECONDS, Budget
from altiverse.models.gltf.glb_writer import GlbWriter, Json
from skeleton.core.humanoid import Doubles
from skeleton.retarget.matrices import continuous, rotation_part, to_quaternions

_PARTS = {"Lcl Translation": "translation", "Lcl Rotation": "rotation", "Lcl Scaling": "scaling"}
_WEIGHT = "DeformPercent"
_COLUMNS = {"d|X": 0, "d|Y": 1, "d|Z": 2, "d|" + _WEIGHT: 0}
_RATES = {1: 120, 2: 100, 3: 60, 4: 50, 5: 48, 10: 25, 11: 24, 12: 1000, 15: 96, 16: 72}  # by TimeMode
_RATES_SLOWED = {8: 30, 9: 30, 13: 24, 17: 60, 18: 120}  # by a thousandth, for NTSC
_UNNAMED = re.compile(r"(.*\|)?(Take ?0*1|Unreal Take)(\|.*)?", re.IGNORECASE)

# The layer, what it moves, which property of that, and the curve node that holds the curves.
Keyed = tuple[FbxObject, FbxObject, str, FbxObject]
Morphs = dict[int, list[FbxObject | None]]  # by node: the blend shape channel behind each of its mesh's targets


def percent_of(channel: FbxObject) -> float:
    saved = channel.record.child(_WEIGHT).floats()
    return channel.number(_WEIGHT) if _WEIGHT in channel.own or not len(saved) else float(np.nan_to_num(saved[0, 0]))


class Takes:
    def __init__(self, file: FbxFile, hierarchy: Hierarchy, glb: GlbWriter, budget: Budget) -> None:
        self.hierarchy, self.glb, self.budget = hierarchy, glb, budget
        # Some files of 2019 and later count time in longer ticks.
        definition = file.header.child("OtherFlags").child("TCDefinition").integer()
        self.ticks = 46_186_158_000 if definition in (None, 127) else 141_120_000
        self.rate = _rate(file.settings)
        # Many tools add an empty take.
        self._takes = {stack: keyed for stack in file.all("AnimationStack") if (keyed := self._keyed(stack))}

    def write(self, morphs: Morphs | None) -> None:
        """With no `morphs`, only their names."""
        for stack, keyed in self._takes.items():
            name = None if len(self._takes) == 1 and _UNNAMED.fullmatch(stack.name) else stack.name
            self.glb.add("animations", {"name": name} | ({} if morphs is None else self._sampled(stack, keyed, morphs)))

    def _keyed(self, stack: FbxObject) -> list[Keyed]:
        keyed = []
        for layer in stack.sources("AnimationLayer"):
            for holder in [] if layer.number("Mute") else layer.sources("AnimationCurveNode"):
                self.budget.spend(64 * (1 + len(holder.outputs) + len(holder.inputs)))
                keyed += [
                    (layer, target, slot, holder)
                    for target, slot in holder.outputs
                    if slot == _WEIGHT or (slot in _PARTS and target in self.hierarchy.index)
                ]
        return keyed if any(holder.sources("AnimationCurve") for *_, holder in keyed) else []

    def _curves(self, holder: FbxObject) -> dict[int, Curve]:
        curves = {}
        for source, slot in holder.inputs:
            if source.kind == "AnimationCurve" and slot in _COLUMNS:
                curve = Curve(source.record, self.ticks)
                self.budget.spend(512 + len(curve.times))
                if len(curve.times):
                    curves[_COLUMNS[slot]] = curve
        return curves

    def _times(self, stack: FbxObject, curves: list[Curve]) -> Doubles:
        """The part of the take's own range that has keys."""
        first = min((curve.times[0] for curve in curves), default=0.0)
        last = max((curve.times[-1] for curve in curves), default=0.0)
        start, stop = (stack.number(name) / self.ticks for name in ("LocalStart", "LocalStop"))
        if max(first, start) < min(last, stop):
            first, last = max(first, start), min(last, stop)
        if last - first > MAX_SECONDS:
            raise AltiverseError(f"a clip lasts {last - first:,.0f} s; the limit is 30 minutes")
        return np.linspace(first, last, round((last - first) * self.rate) + 1)

    def _sampled(self, stack: FbxObject, keyed: list[Keyed], morphs: Morphs) -> Json:
        curves = {holder: self._curves(holder) for *_, holder in keyed}
        times = self._times(stack, [curve for each in curves.values() for curve in each.values()])
        self.budget.spend(len(keyed) * (256 + 4 * len(times)) + len(self.hierarchy.nodes) * (1024 + len(times)))
        moved, percents = self._blended(keyed, curves, times)
        animation: Json = {"samplers": [], "channels": []}
        clock, ends = self.glb.accessor(times - times[0]), self.glb.accessor(times[[0, -1]] - times[0])

        def add(node: int, path: str, values: Doubles) -> None:
            if still := np.ptp(values, axis=0).max() < 1e-7:
                values = values[[0, -1]]
            self.budget.spend(values.size)
            output = self.glb.accessor(values.ravel() if path == "weights" else values)
            animation["channels"].append(
                {"sampler": len(animation["samplers"]), "target": {"node": node, "path": path}}
            )
            animation["samplers"].append({"input": ends if still else clock, "output": output})

        for node, local in enumerate(self.hierarchy.local(moved)):
            if node in moved or (local.ndim == 3 and np.ptp(local, axis=0).max() > 1e-4):
                local = np.broadcast_to(local, (len(times), 4, 4))
                turns = rotation_part(local[:, :3, :3])
                add(node, "translation", local[:, :3, 3])
                add(node, "rotation", continuous(to_quaternions(turns)))
                add(node, "scale", np.sum(turns * local[:, :3, :3], axis=1))
        for node, channels in morphs.items():
            if not percents.keys().isdisjoint(channels):
                self.budget.spend(len(channels) * len(times))
                weights = np.zeros((len(times), len(channels)))
                for column, channel in enumerate(channels):
                    if channel:
                        weights[:, column] = percents.get(channel, percent_of(channel)) / 100
                add(node, "weights", weights)
        return animation

    def _blended(
        self, keyed: list[Keyed], curves: dict[FbxObject, dict[int, Curve]], times: Doubles
    ) -> tuple[dict[int, Channels], dict[FbxObject, Doubles]]:
        moved: dict[int, Channels] = {}
        percents: dict[FbxObject, Doubles] = {}
        for layer, target, slot, holder in keyed:
            is_base = layer is keyed[0][0]
            weight = 1.0 if is_base else layer.number("Weight", 100) / 100
            adds = not is_base and layer.number("BlendMode") == 0
            if slot == _WEIGHT:
                if curve := curves[holder].get(0):
                    below = percents.get(target, percent_of(target))
                    percents[target] = below + (curve.at(times) - (0 if adds else below)) * weight
                continue
            node, part = self.hierarchy.index[target], _PARTS[slot]
            channels = moved.get(node, self.hierarchy.nodes[node].saved)
            below = getattr(channels, part)
            unkeyed = np.full(3, float(part == "scaling")) if adds else getattr(self.hierarchy.nodes[node].saved, part)
            values = np.tile([holder.number("d|" + axis, unkeyed[i]) for i, axis in enumerate("XYZ")], (len(times), 1))
            for column, curve in curves[holder].items():
                values[:, column] = curve.at(times)
            if not curves[holder] and np.allclose(values[0], unkeyed):
                continue
            if not adds:
                values = below + (values - below) * weight
            elif part == "scaling":
                values = below * (1 + (values - 1) * weight)
            elif part == "rotation" and layer.number("RotationAccumulationMode") == 0:
                turns = euler(values * weight, self.hierarchy.nodes[node].order)
                part, values = "layered", turns if channels.layered is None else channels.layered @ turns
            else:
                values = below + values * weight
            moved[node] = replace(channels, **{part: values})
        return moved, percents


def _rate(settings: FbxObject) -> float:
    """From 30 to 60 a second: where it can be, a whole multiple of the file's rate, which keeps every key."""
    mode = int(settings.number("TimeMode"))
    rate = _RATES_SLOWED[mode] / 1.001 if mode in _RATES_SLOWED else _RATES.get(mode, 30)
    if mode == 14 and settings.number("CustomFrameRate") >= 1:
        rate = settings.number("CustomFrameRate")
    return min(rate * math.ceil(29 / rate), 60)
