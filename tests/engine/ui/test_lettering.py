import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from altiverse.engine.ui import fonts
from altiverse.engine.ui.lettering import printable, text_image, text_width, wrap


def ink(text):
    return int(np.asarray(text_image(text))[..., 3].sum())


def test_tags_are_letters_like_any_others():
    assert ink("<red>") == pytest.approx(ink("<") + ink("red") + ink(">"), rel=0.03)
    assert text_width("a < b", 16) > text_width("a  b", 16) + 5


@settings(max_examples=60)
@given(
    st.text(st.characters(), max_size=40)
    | st.sampled_from(["\ud800", "\x00", "\u202e", "\u200d", "e" + "\u0301" * 300])
)
def test_any_text_is_drawn_within_its_width(text):
    image = text_image(text, 14, width=120, max_lines=3)
    assert image.mode == "RGBA" and 0 < image.width <= 123 and 0 < image.height <= 3 * 19
    printable(text).encode()


def test_wrapping_keeps_every_letter_until_it_must_cut():
    for text in ("the quick brown fox jumps over the lazy dog", "x" * 70, "你好世界" * 9):
        lines = wrap(text, 16, 100)
        assert len(lines) > 2 and all(text_width(line, 16) <= 100 for line in lines)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert len(cut := wrap(text, 16, 100, max_lines=2)) == 2 and cut[1].endswith("…")


def test_another_script_comes_from_a_system_font():
    if fonts.font_for("א") == fonts.own_font() and fonts.font_for("♞") == fonts.own_font():
        pytest.skip("no system font with Hebrew or chess pieces is installed; DejaVu Sans has both")
    assert len({text_image(piece).tobytes() for piece in ("♞", "♜", "\U0010fffd")}) == 3
