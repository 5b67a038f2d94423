"""An item's `model`: where it may lie, and what is said when it cannot be used."""

import pytest

from altiverse import AltiverseError, World
from tests.models.props import write_flag


@pytest.fixture
def pack(tmp_path):
    for folder in ("items", "models"):
        (tmp_path / "pack" / folder).mkdir(parents=True)
    write_flag(tmp_path / "pack" / "models" / "flag.glb", side=0.5)
    return tmp_path / "pack"


def kind(pack, text):
    (pack / "items" / "flag.yaml").write_text(text, "utf-8")
    return World(content=pack).add_item("flag").definition


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("model: models/flag.glb", (0.5, 0.5, 0)),
        ("model: ..\\models\\flag.glb\nmodel_scale: 3", (1.5, 1.5, 0)),
        ("model: models/flag.glb\nsize: [1, 2, 3]", (1, 2, 3)),
    ],
)
def test_an_item_is_as_large_as_its_model_unless_it_says_otherwise(pack, text, size):
    assert kind(pack, text).size == size


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("../../secret.glb", "outside the pack"),
        ("{root}/secret.glb", "outside the pack"),
        ("link.glb", "outside the pack"),
        ("flga.glb", "flga.glb"),
        ("cut.glb", "cut.glb"),
        ("huge.glb", "model_scale"),
        ("models/flag.glb#pole", "#pole"),
    ],
)
def test_a_model_that_cannot_be_used_is_reported_at_its_line(pack, name, complaint):
    secret = write_flag(pack.parent / "secret.glb")
    (pack / "items" / "link.glb").symlink_to(secret)
    (pack / "items" / "cut.glb").write_bytes(secret.read_bytes()[:200])
    write_flag(pack / "items" / "huge.glb", side=5000)
    with pytest.raises(AltiverseError, match=rf"flag\.yaml:2:8: .*{complaint}"):
        kind(pack, f"hands: 1\nmodel: {name.format(root=pack.parent)}")
