from unittest import mock

from altiverse.engine.widgets.layout import Box, Column
from altiverse.library.library import Library
from tests.worlds import write_pack
from ui_mirror.pages.character import _behaviours


def test_a_states_label_and_description_are_what_players_read(tmp_path):
    write_pack(tmp_path, moods__sly="states: {s1: {label: Side eye, description: A long look.}, wry_smile: {}}")
    form, model = mock.Mock(), mock.Mock(library=Library(tmp_path), opened="sly", label=lambda *_: "Sly")
    column = mock.Mock(Column, y=0, row=lambda *_: Box(0, 0, 300, 20))
    _behaviours(form, model, column, "sly", {})
    assert [call.args[2] for call in form.draw.call_args_list[::2]] == ["Side eye", "Wry smile"]
    assert form.add.call_args_list[1].kwargs["tip"] == "Side eye\nA long look."
