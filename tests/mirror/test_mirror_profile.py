"""The profile's file, and the chat line's editing. Neither needs a window."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from ui_mirror.model.chat_line import LONGEST, ChatLine
from ui_mirror.model.profile import FORMAT, Profile, ProfileFile, default_path

FIXTURE = Path(__file__).parents[1] / "fixtures" / "profile_format_1.json"


def test_the_environment_names_the_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("ALTIVERSE_CONFIG", str(tmp_path))
    assert default_path() == tmp_path / "profile.json"
    monkeypatch.delenv("ALTIVERSE_CONFIG")
    assert default_path().parent.name == "altiverse"


def test_a_profile_comes_back_as_it_was_saved(tmp_path):
    (tmp_path / "old.json").write_bytes(FIXTURE.read_bytes())
    profile, file = ProfileFile(tmp_path / "old.json").load(), ProfileFile(tmp_path / "new" / "profile.json")
    assert profile.look.height == 1.84
    profile.blocked.append("你好 \ud800")
    assert file.save(profile) and file.load() == profile
    assert not file.reports and list(file.path.parent.iterdir()) == [file.path]


def test_what_the_menu_keeps_is_read_whole(tmp_path):
    written = FIXTURE.with_name("profile_format_1_menu.json").read_text()
    (file := ProfileFile(tmp_path / "profile.json")).path.write_text(written)
    profile, wanted = file.load(), json.loads(written)
    assert profile.saved_looks["Work"].height == wanted.pop("saved_looks")["Work"]["height"]
    assert file.save(profile) and wanted.items() <= json.loads(file.path.read_text()).items()


@pytest.mark.parametrize(
    "content",
    [
        *(b"", b"\xff\xfe\x00", b"[]", b"{}", b"[" * 100_000, FIXTURE.read_bytes()[:-40], b'{"format": "1"}'),
        b'{"format": 1, "look": {"height": 9}}',
        b'{"format": 1, "weights": {"happy/beam": NaN}}',
        b'{"format": 1, "consent": {"fear": "force"}}',
        b'{"format": 2, "look": "anything"}',
    ],
    ids=lambda content: repr(content[:40]),
)
def test_an_unusable_one_is_set_aside_each_time_and_never_overwritten(tmp_path, content):
    file = ProfileFile(tmp_path / "profile.json")
    file.path.write_bytes(content)
    assert file.load() == Profile(format=FORMAT)
    file.path.write_bytes(content)  # as another program might, while the game runs
    assert file.save(Profile(format=FORMAT, dock="top_left"))
    aside = [path for path in tmp_path.iterdir() if path != file.path]
    assert [path.read_bytes() for path in aside] == [content, content]
    assert len(file.reports) == 2 and file.load().dock == "top_left"


def test_a_save_that_fails_half_way_leaves_the_old_profile(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    file = ProfileFile(tmp_path / "profile.json")
    file.path.write_bytes(FIXTURE.read_bytes())
    monkeypatch.setattr(os, "fsync", full)
    assert not file.save(Profile(format=FORMAT))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [FIXTURE.read_bytes()]
    assert "No space left" in file.reports[0]


def test_a_folder_that_cannot_be_used_is_reported(tmp_path):
    (tmp_path / "file").touch()
    file = ProfileFile(tmp_path / "file" / "profile.json")
    assert not file.save(file.load()) and file.reports


def test_editing_by_words_and_selections():
    line = ChatLine()
    line.insert("one two three")
    line.edit("backspace", control=True)
    line.edit("left arrow", shift=True, control=True)
    line.insert("\ud83d")
    line.insert("\ude42\n\x00!")
    assert line.take() == "one 🙂 !"


KEYS = st.sampled_from(["left arrow", "right arrow", "home", "end", "backspace", "delete", "up arrow"])


@given(
    st.lists(
        st.text(st.characters(), max_size=700) | st.just("x" * 600) | st.tuples(KEYS, st.booleans(), st.booleans()),
        max_size=12,
    )
)
def test_the_caret_is_always_in_view_and_the_line_within_its_limit(steps):
    line = ChatLine()
    for step in steps:
        line.insert(step) if isinstance(step, str) else line.edit(*step)
        text, caret, (start, end) = line.view(lambda part: len(part) <= 30)
        assert len(line.text) <= LONGEST and len(text) <= 30 and 0 <= start <= caret <= end <= len(text)
        assert line.text[: line.caret].endswith(text[:caret])
    line.take().encode()
