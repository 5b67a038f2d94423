"""Text comes back as it was typed, whichever way it was saved."""

import pytest

from hfusm.definition.reader import read_text
from hfusm.definition.text import decode

WESTERN = ["label: Très fâché\n", "label: Müde\ndo: {say: Grüße}\n", "Zoë says “Olé” – and waves…\n", "say: It’s £5\n"]
CYRILLIC = ["label: Паранойя\ndo: {say: Привет}\n", "Иван: Добрый вечер, друзья.\n"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


@pytest.mark.parametrize(("texts", "page"), [(WESTERN, "cp1252"), (CYRILLIC, "cp1251")])
def test_each_encoding_gives_back_what_was_typed(texts, page):
    for encoding in (page, *UNICODE):
        assert [decode(text.encode(encoding)) for text in texts] == texts, encoding


def test_a_letter_far_into_a_file_counts():
    text = "# nothing but ASCII\n" * 20_000 + "label: Gêné\n"
    assert decode(text.encode()) == text


def test_yaml_in_windows_1251():
    assert read_text(CYRILLIC[0].encode("cp1251")).plain() == {"label": "Паранойя", "do": {"say": "Привет"}}
