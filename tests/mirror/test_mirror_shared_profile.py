"""Games that share a profile, and saves that fail or are killed."""

import json
import signal
import subprocess
import sys

import msgspec
from filelock import FileLock

from altiverse.figure.look import Look
from ui_mirror.model.profile import FORMAT, Profile, ProfileFile

OPEN = (
    "import os, sys, pathlib; from ui_mirror.model.profile import ProfileFile\n"
    "file = ProfileFile(pathlib.Path(sys.argv[1])); profile = file.load()\n"
)


def test_each_game_saves_only_what_it_changed(tmp_path):
    path = tmp_path / "profile.json"
    ProfileFile(path).save(Profile(format=FORMAT, look=Look(), consent={"sad": "ask"}, blocked=["Bob", "Cy"]))
    first, second = ProfileFile(path), ProfileFile(path)
    a, b = first.load(), second.load()
    a.dock, a.look, a.consent, a.blocked = "top_left", Look(height=1.9), {"fear": "forbid"}, ["Cy", "Di"]
    b.collapsed, b.look, b.blocked = True, Look(frame=-1), ["Bob", "Cy", "Ed"]
    b.consent = {"sad": "ask", "angry": "forbid"}
    assert first.save(a) and second.save(b)
    b.whole_body = True
    assert second.save(b)  # it still holds its old view of the rest
    assert ProfileFile(path).load() == msgspec.structs.replace(
        b,
        dock="top_left",
        look=Look(height=1.9, frame=-1),
        consent={"fear": "forbid", "angry": "forbid"},
        blocked=["Cy", "Di", "Ed"],
    )


def test_games_that_save_at_once_lose_nothing(tmp_path):
    saves = OPEN + "print(flush=True); input()\nfor n in range(40):\n"
    saves += "    profile.blocked.append(f'{os.getpid()} {n}'); assert file.save(profile, 60)"
    command = [sys.executable, "-c", saves, tmp_path / "profile.json"]
    games = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in range(3)]
    for game in games:
        game.stdout.readline()
    for game in games:
        game.stdin.write(b"\n")
    for game in games:
        game.communicate()
    assert len(ProfileFile(tmp_path / "profile.json").load().blocked) == 120


def test_what_a_killed_save_leaves_is_cleared_at_the_next_start(tmp_path):
    path = tmp_path / "profile.json"
    ProfileFile(path).save(Profile(format=FORMAT, dock="top_left"))
    dies = OPEN + f"os.fsync = lambda _: os.kill(os.getpid(), {signal.SIGTERM:d})\nfile.save(profile)"
    subprocess.run([sys.executable, "-c", dies, path], check=False)
    assert list(tmp_path.glob(".*.tmp"))
    assert ProfileFile(path).load().dock == "top_left"
    assert list(tmp_path.iterdir()) == [path]


def test_a_save_that_could_not_be_made_is_tried_again_by_itself(player):
    with FileLock(player.profile.with_name(".profile.json.lock")):
        player.use("dock")
        player.wait_until("mirror._retry_at > 0")
        assert not player.profile.exists()
    player.wait_until(f"__import__('os').path.exists({str(player.profile)!r})")
    assert json.loads(player.profile.read_text())["dock"] == "bottom_right"


def test_a_first_choice_does_not_undo_another_games_with_the_defaults(player):
    other = Profile(format=FORMAT, consent={"default": "forbid"}, favourites={"1": "bow"})
    ProfileFile(player.profile).save(other)
    player.use("consent:sad:forbid")
    player.ask("mirror._model.gestures.pin('hornpipe', '9'); mirror.save()")
    saved = ProfileFile(player.profile).load()
    assert saved.consent == {"default": "forbid", "sad": "forbid"}
    assert saved.favourites == {"1": "bow", "9": "hornpipe"}
