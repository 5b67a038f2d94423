import math

import numpy as np
import pytest

from altiverse.engine.render import shapes
from altiverse.library.schema.items import ItemPart

SIZE = (0.6, 0.8, 0.6)


@pytest.mark.parametrize(
    ("part", "volume"),
    [
        (ItemPart("box", SIZE), 0.288),
        (ItemPart("box", (0.6,) * 3, round=0.3), math.pi * 0.6**3 / 6),
        (ItemPart("sphere", SIZE), math.pi * 0.288 / 6),
        (ItemPart("cylinder", SIZE), math.pi * 0.288 / 4),
        (ItemPart("cone", SIZE), math.pi * 0.288 / 12),
        (ItemPart("capsule", SIZE), math.pi * 0.6**3 / 6 + math.pi * 0.09 * 0.2),
        (ItemPart("torus", (0.6, 0.1, 0.6)), 2 * math.pi**2 * 0.25 * 0.05**2),
    ],
)
def test_shapes_are_closed_face_outward_and_fill_their_size(part, volume):
    mesh = shapes.build([part])
    assert mesh.positions.max(0) - mesh.positions.min(0) == pytest.approx(part.size, abs=1e-6)
    # The space is left-handed, so outward faces give a negative determinant.
    measured = -np.linalg.det(mesh.positions[mesh.triangles] + 3).sum() / 6
    assert 0.87 * volume < measured < 1.001 * volume


def test_turns_are_ursinas_and_mirrors_stay_outward():
    for turn, tip in (((90, 0, 0), (0, 0, 1)), ((0, 0, 90), (1, 0, 0)), ((90, 90, 0), (1, 0, 0))):
        points = shapes.build([ItemPart("cone", (0.1, 2, 0.1), turn=turn)]).positions
        assert np.linalg.norm(points - tip, axis=1).min() < 1e-9
    pair = shapes.build([ItemPart("box", SIZE, (2, 0, 0), (10, 20, 30), mirror=True)])
    assert pair.positions[:, 0].mean() == pytest.approx(0, abs=1e-9)
    assert -np.linalg.det(pair.positions[pair.triangles]).sum() / 6 == pytest.approx(0.576)
