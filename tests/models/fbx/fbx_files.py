"""Writes small FBX files, in both of the format's forms. A record is (name, values, children)."""

import base64
import struct
import zlib

import numpy as np
from scipy.spatial.transform import Rotation

from tests.models.puppets import _FACES, Puppet

SECOND = 46_186_158_000
LINEAR, CONSTANT, CUBIC = 0x4, 0x2, 0x408


def record(name, *values, children=()):
    return name, list(values), list(children)


def properties(values):
    rows = [(name.replace("Lcl_", "Lcl "), np.ravel(value).tolist()) for name, value in values.items()]
    return record("Properties70", children=[record("P", name, "", "", "", *value) for name, value in rows])


def doubles(name, values):
    return record(name, np.ravel(values).astype(np.float64))


def integers(name, values, kind=np.int32):
    return record(name, np.ravel(values).astype(kind))


def layer(kind, mapping, *tables, name=""):
    reference = "IndexToDirect" if len(tables) > 1 else "Direct"
    head = [record("MappingInformationType", mapping), record("ReferenceInformationType", reference)]
    return record("LayerElement" + kind, 0, children=[record("Name", name), *head, *tables])


class Fbx:
    def __init__(self, **settings):
        self.settings, self.objects, self.links = {"UnitScaleFactor": 100.0} | settings, [], []

    def add(self, kind, name, subkind="", *children, into=None, slot=None, **values):
        number = 10**12 + len(self.objects)
        self.objects.append(record(kind, number, f"{kind}::{name}", subkind, children=[properties(values), *children]))
        if into is not None:
            self.link(number, into, slot)
        return number

    def link(self, source, target, slot=None):
        self.links.append(record("C", "OP", source, target, slot) if slot else record("C", "OO", source, target))

    def mesh(self, name, points, polygons, *layers, into=0, **values):
        """The model and its geometry."""
        model = self.add("Model", name, "Mesh", into=into, **values)
        corners = [corner for polygon in polygons for corner in (*polygon[:-1], ~polygon[-1])]
        tables = doubles("Vertices", points), integers("PolygonVertexIndex", corners)
        return model, self.add("Geometry", "", "Mesh", *tables, *layers, into=model)

    def shape(self, geometry, name, stages, **values):
        """`stages` is {percent: {vertex: offset}}."""
        deformer = self.add("Deformer", "shapes", "BlendShape", into=geometry)
        weights = doubles("FullWeights", list(stages))
        channel = self.add("Deformer", "shapes." + name, "BlendShapeChannel", weights, into=deformer, **values)
        for moves in stages.values():
            tables = integers("Indexes", list(moves)), doubles("Vertices", list(moves.values()))
            self.add("Geometry", name, "Shape", *tables, into=channel)
        return channel

    def texture(self, material, slot, path, content=None, **values):
        texture = self.add("Texture", "map", "", record("RelativeFilename", path), into=material, slot=slot, **values)
        held = [record("Content", content)] if content else []
        self.add("Video", "map", "Clip", record("RelativeFilename", path), *held, into=texture)

    def take(self, name, **values):
        """The take, and its base layer."""
        stack = self.add("AnimationStack", name, **values)
        return stack, self.add("AnimationLayer", "base", into=stack)

    def key(self, layer, target, slot, times, values, flags=LINEAR, data=(0, 0, 0, 0)):
        holder = self.add("AnimationCurveNode", "", into=layer)
        self.link(holder, target, slot)
        columns = np.reshape(values, (len(times), -1)).T
        for axis, column in zip("XYZ" if len(columns) == 3 else [slot], columns, strict=True):
            data = np.reshape(np.array(data, np.float32), (-1, 4))
            tables = [
                integers("KeyTime", np.round(np.multiply(times, SECOND)), np.int64),
                record("KeyValueFloat", column.astype(np.float32)),
                integers("KeyAttrFlags", [flags] * len(data)),
                record("KeyAttrDataFloat", data.ravel()),
                integers("KeyAttrRefCount", [len(times) // len(data)] * len(data)),
            ]
            self.add("AnimationCurve", "", "", *tables, into=holder, slot="d|" + axis)

    def records(self, version=7400):
        return [
            record("FBXHeaderExtension", children=[record("FBXVersion", version)]),
            record("GlobalSettings", children=[properties(self.settings)]),
            record("Objects", children=self.objects),
            record("Connections", children=self.links),
        ]

    def save(self, path, form=7400):
        """`form` is a binary version, or "text"."""
        path.write_bytes(as_text(self.records()) if form == "text" else as_binary(self.records(form), form))
        return path


def as_binary(records, version=7400):
    header, out = struct.Struct("<QQQB" if version >= 7500 else "<IIIB"), bytearray(b"Kaydara FBX Binary  \0\x1a\0")
    out += struct.pack("<I", version)

    def packed(value):
        if isinstance(value, np.ndarray):
            body = zlib.compress(value.tobytes()) if len(value) > 8 else value.tobytes()
            code = {"float64": b"d", "float32": b"f", "int32": b"i", "int64": b"l"}[value.dtype.name]
            return code + struct.pack("<III", len(value), len(value) > 8, len(body)) + body
        if isinstance(value, str | bytes):
            body = "\0\1".join(value.split("::")[::-1]).encode() if isinstance(value, str) else value
            return (b"S" if isinstance(value, str) else b"R") + struct.pack("<I", len(body)) + body
        return b"L" + struct.pack("<q", value) if isinstance(value, int) else b"D" + struct.pack("<d", value)

    def write(records):
        for name, values, children in records:
            start, body = len(out), b"".join(map(packed, values))
            out.extend(bytes(header.size) + name.encode() + body)
            if children:
                write(children)
            header.pack_into(out, start, len(out), len(values), len(body), len(name))
        out.extend(bytes(header.size))

    write(records)
    return bytes(out)


def as_text(records):
    def spelt(name, value):
        if isinstance(value, np.ndarray):
            words = [str(each) for each in (value.view(np.int32) if name == "KeyAttrDataFloat" else value).tolist()]
            rows = [",".join(words[start : start + 40]) for start in range(0, len(words), 40)]
            return f"*{len(value)} {{\n\ta: " + "\n,".join(rows).replace(".0,", ",") + "\n} "
        if isinstance(value, bytes):
            return f',\n "{base64.b64encode(value[:30]).decode()}",\n "{base64.b64encode(value[30:]).decode()}"'
        return '"' + value.replace('"', "&quot;") + '"' if isinstance(value, str) else repr(value)

    def lines(records):
        for name, values, children in records:
            yield f"{name}: " + ", ".join(spelt(name, value) for value in values) + " {" * bool(children)
            if children:
                yield from [*lines(children), "}", "\t;a comment: with {marks}"]

    return "\n".join(["; FBX 7.4.0 project file", *lines(records)]).encode()


class FbxPuppet(Fbx):
    """A Puppet as Maya would write it, with each joint's direction in its pre-rotation."""

    def __init__(self, style="mixamo", turn=None, unit=1.0, skinned=True, layers=(), **settings):
        super().__init__(**settings)
        self.puppet = puppet = Puppet(style, turn=turn)
        bound, self.models = puppet.placed({}), []
        bound[:, :3, 3] *= unit
        self.rest = [Rotation.from_quat(local["rotation"]) for local in puppet.relative(bound)]
        for joint, local, rest in zip(puppet.joints, puppet.relative(bound), self.rest, strict=True):
            values = {"Lcl_Translation": local["translation"], "PreRotation": rest.as_euler("xyz", degrees=True)}
            parent = self.models[joint.parent] if joint.parent >= 0 else 0
            self.models.append(self.add("Model", joint.name, "LimbNode", into=parent, RotationActive=1, **values))
        if skinned:
            triangles = (_FACES + 8 * np.arange(len(puppet.points) // 8)[:, None]).reshape(-1, 3).tolist()
            self.body, self.geometry = self.mesh("Body", puppet.points * unit, triangles, *layers)
            skin = self.add("Deformer", "", "Skin", into=self.geometry)
            for owner in np.unique(puppet.owners):
                rows = np.flatnonzero(puppet.owners == owner)
                tables = integers("Indexes", rows), doubles("Weights", np.ones(len(rows)))
                binds = doubles("Transform", np.linalg.inv(bound[owner]).T), doubles("TransformLink", bound[owner].T)
                self.link(self.models[owner], self.add("Deformer", "", "Cluster", *tables, *binds, into=skin))

    def angles(self, pose):
        """Each joint's own rotation in a pose."""
        turns = [Rotation.from_quat(local["rotation"]) for local in self.puppet.relative(self.puppet.placed(pose))]
        return np.array([(a.inv() * b).as_euler("xyz", degrees=True) for a, b in zip(self.rest, turns, strict=True)])

    def animate(self, name, poses):
        _, layer = self.take(name)
        angles = np.array([self.angles(pose) for pose in poses])
        for model, values in zip(self.models, angles.swapaxes(0, 1), strict=True):
            if np.abs(values).max() > 1e-6:
                self.key(layer, model, "Lcl Rotation", np.arange(len(poses)) / 30, values)
        return layer
