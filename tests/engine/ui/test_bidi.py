"""Lines that mix writing directions, against the order that FriBiDi gives them inside Pillow."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, features

from altiverse.engine.ui import fonts, lettering

LINES = ["שלום, מה שלומך?", "שלום Ada, מה (זה) 12.5%!", "Ada said שלום, עולם 42 and left.", "مرحبا, يا Bob 7!"]


def ink_by_column(image):
    columns = np.asarray(image)[..., 3].sum(0, dtype=float)
    return np.convolve(np.trim_zeros(columns), np.ones(5), "same")


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow has found no FriBiDi")
@pytest.mark.parametrize("line", LINES)
def test_runs_in_several_fonts_stand_as_one_font_would_set_them(line, monkeypatch):
    broad = fonts.font_for("ש")
    if broad == fonts.own_font():
        pytest.skip("no font here has Hebrew")
    twin = f"{Path(broad).parent}/./{Path(broad).name}"  # the same letters, taken for another font
    monkeypatch.setattr(fonts, "font_for", lambda character: twin if character.isascii() else broad)
    lettering._length.cache_clear()
    whole = Image.new("RGBA", (1200, 60))
    ImageDraw.Draw(whole).text((1, 42), line, "white", fonts.load(broad, 40), "ls")
    ours, theirs = ink_by_column(lettering.text_image(line, 40)), ink_by_column(whole)
    lettering._length.cache_clear()
    shared = min(len(ours), len(theirs))
    assert abs(len(ours) - len(theirs)) < 4 and np.corrcoef(ours[:shared], theirs[:shared])[0, 1] > 0.9
