"""What `visible`, `alpha` and `tint` accept. tests/engine/own_game.py looks at what they do."""

import pytest

from altiverse import AltiverseError, World


def test_each_reads_back_and_hiding_keeps_the_alpha():
    ada = World().spawn("Ada")
    assert (ada.visible, ada.alpha, ada.tint, ada.first_person) == (True, 1, (1, 1, 1), False)
    ada.alpha, ada.tint, ada.visible = 0.25, "#ff0000", False
    assert (ada.visible, ada.alpha, ada.tint) == (False, 0.25, (1, 0, 0))
    ada.alpha -= 0.3
    ada.tint = None
    assert (ada.alpha, ada.tint) == (0, (1, 1, 1))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("alpha", "half"),
        ("alpha", float("nan")),
        ("tint", (255, 0, 0)),
        ("tint", "rde"),
        ("tint", 1),
        ("visible", "no"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(name, value):
    ada = World().spawn("Ada")
    before = getattr(ada, name)
    with pytest.raises(AltiverseError, match=name):
        setattr(ada, name, value)
    assert getattr(ada, name) == before
