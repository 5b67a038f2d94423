import pytest

from altiverse.figure.default import default_model


@pytest.fixture(scope="session")
def model():
    return default_model()


@pytest.fixture(scope="session")
def morphed(model):
    """A primitive's positions with some morphs on. A name without its side stands for both sides."""

    def positions(primitive, weights):
        points = primitive.positions.astype(float)
        for name, weight in weights.items():
            for each in [name] if name in model.morph_names else [name + "Left", name + "Right"]:
                if morph := primitive.morphs.get(model.morph_names.index(each)):
                    points[morph.vertices] += weight * morph.offsets
        return points

    return positions
