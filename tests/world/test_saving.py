"""Saved games: what comes back, which handles live on, and what a bad file does."""

import json
import random
import shutil
from pathlib import Path

import pytest

from altiverse import AltiverseError, Event, Triggered, World
from altiverse.events import ConsentAsked
from tests.worlds import heard, run, write_pack

FIXTURE = Path(__file__).parents[1] / "fixtures" / "save_format_1.json"


def village():
    world = World(seed=3)
    ada = world.spawn("Ada", position=(1, 0, 2), heading=40)
    bob = world.spawn("Böb", position=(-4, 0, 0), id="bob", autonomous=False)
    bench, door = world.add_item("bench", (5, 0, 5), heading=90), world.add_item("door", (0, 0, -6), id="door")
    cup = world.add_item("cup", (2, 0.8, 2))
    ada.look = {"height": 1.55, "hair": "bun"}
    ada.personality.set("extraversion", 0.9)
    ada.personality.set("flirty/wink", 0)
    ada.set_mood("happy", 0.6, target=bob)
    ada.set_mood("shy", 0.3, hold=1, decay=4, mix=True)
    ada.pick_up(cup, "left", instant=True)
    bob.sit(bench, instant=True)
    bob.induce("angry", 0.7, hold=6, decay=3, source=ada, target=door, set={"speed": 1.3, "grudge": 2})
    bob.tint, door.open = (1, 0.5, 0.5), True
    run(world, 2)
    return world


def described(world):
    def label(thing):
        return getattr(thing, "name", thing)

    avatars = {
        a.name: (
            *(round(value, 2) for value in (*a.position, a.heading)),
            *(a.model, a.autonomous, a.look, a.tint, a.personality.traits, a.personality.weights, a.variables),
            {mood: (round(level, 3), label(a.mood_target(mood))) for mood, level in a.moods.items()},
            [(e.mood, e.status, round(e.level, 3), round(e.remaining, 2), label(e.source)) for e in a.effects],
            *(a.stance, label(a.seat), [(item.kind, item.hand) for item in a.holding]),
        )
        for a in world.avatars
    }
    return avatars, sorted((i.kind, i.open, i.holder is None and (i.position, i.heading)) for i in world.items)


def edited(source, target, change):
    file = json.loads(source.read_text("utf-8"))
    del file["checksum"]
    change(file)
    target.write_text(json.dumps(file), "utf-8")
    return target


def test_an_empty_world_takes_it_up_at_once_and_goes_on_as_the_first_does(tmp_path):
    world, other = village(), World(seed=9)
    world.save(tmp_path / "slots" / "1.json")
    run(other, 0.35)
    other.restore(tmp_path / "slots" / "1.json")
    assert described(other) == described(world)
    other.step(1 / 60)
    assert other.find("bob").bone_position("hips") == pytest.approx(world.find("bob").bone_position("hips"), abs=0.03)
    other.step(7 - 1 / 60)
    world.step(7)
    assert described(other) == described(world)
    assert other.add_item("cup").id not in {thing.id for thing in (*world.items, *world.avatars)}
    assert [path.name for path in (tmp_path / "slots").iterdir()] == ["1.json"]


def test_handles_live_on_and_what_came_later_is_undone(tmp_path):
    world = village()
    (ada, bob), (bench, door, cup), before, used = world.avatars, world.items, described(world), []
    door.on("use", used.append)
    world.save(tmp_path / "save")
    ada.drop(cup)
    run(world, 4)
    ada.look, later = {"height": 1.9}, (world.spawn("Cy", position=(9, 0, 9)), world.add_item("chair", (8, 0, 0)))
    world.remove(door)
    bob.pick_up(cup, instant=True)
    fright = ada.induce("fear", hold=None, set={"speed": 2})
    doing = bob.walk_to((9, 0, 0)), ada.sit(bench), ada.say("Wait for me"), bob.express("smile")
    run(world, 0.3)
    world.restore(tmp_path / "save")
    assert described(world) == before and world.avatars == [ada, bob] and (bob.seat, cup.holder) == (bench, ada)
    assert all(thing.removed for thing in later) and fright.status == "ended"
    assert {(each.status, each.reason) for each in doing} == {("stopped", "a saved game was restored")}
    ada.use(world.find("door"))
    run(world, 12)
    assert [event.avatar for event in used] == [ada] and bob.seat is bench


def test_a_game_that_sets_up_in_another_order_keeps_its_handles(tmp_path):
    village().save(tmp_path / "save")
    world = World()
    bench, ada = world.add_item("bench", (5, 0, 5)), world.spawn("Ada")
    world.restore(tmp_path / "save")
    assert (world.find("bob").seat, world.find("bob").effects[0].source, bench.heading) == (bench, ada, 90)


def test_restoring_sets_off_no_trigger_and_asks_nothing_again(tmp_path):
    idol = "triggers:\n- {on: enter, induce: {mood: fear}}\n- {on: pick_up, repeat: 1, induce: {mood: sad, hold: 1}}"
    pack = write_pack(tmp_path / "pack", items__idol=idol, spaces__polite="induce: {default: allow, angry: ask}")
    world = World(content=pack, space="polite")
    ada = world.spawn("Ada")
    ada.pick_up(world.add_item("idol", (0, 1, 1)), instant=True)
    run(world, 0.5)
    ada.shake_off()
    ada.induce("angry", 0.2).accept()
    world.save(tmp_path / "save")
    other = World(content=pack)
    triggered, asked = heard(other, Triggered), heard(other, ConsentAsked)
    other.restore(tmp_path / "save")
    run(other, 1.5)
    assert (other.space, triggered, asked) == ("polite", [], [])
    assert [(effect.mood, effect.status) for effect in other.find("Ada").effects] == [
        ("angry", "active"),
        ("sad", "active"),
    ]


def test_what_a_player_has_refused_since_stays_refused(tmp_path):
    world = village()
    world.save(tmp_path / "save")
    world.find("bob").consent.set("angry", "forbid")
    world.restore(tmp_path / "save")
    assert (world.find("bob").moods, world.find("bob").variables) == ({}, {})


def test_an_effect_that_has_handed_over_stays_so(tmp_path):
    pack = write_pack(tmp_path / "pack", moods__fuse="states: {burn: {do: {mood: angry}}}")
    world, other = World(content=pack), World(content=pack)
    world.spawn("Ada").induce("fuse", 0.8, hold=9)
    run(world, 1)
    world.save(tmp_path / "save")
    other.restore(tmp_path / "save")
    assert described(other) == described(world) and other.find("Ada").moods == {"angry": 0.8}


def test_a_model_is_loaded_again_and_the_dead_stay_down(tmp_path, data):
    folder = shutil.copytree(data / "avatars" / "quaternius_ual", tmp_path / "model")
    file = folder / "AnimationLibrary_Godot_Standard.gltf"
    world, other = World(), World()
    world.load_clips(file)
    ada = world.spawn("Ada", model=file)
    ada.play("Death01", hold=True)
    world.step(3)
    world.save(tmp_path / "save")
    with pytest.raises(AltiverseError, match=r"Death01.*load_clips"):
        other.restore(tmp_path / "save")
    other.load_clips(file)
    other.restore(tmp_path / "save")
    other.step(1 / 60)
    assert other.find("Ada").model == ada.model != "default" and other.find("Ada").bone_position("head").y < 0.5
    other = World()
    other.load_clips(file)
    file.unlink()
    with pytest.raises(AltiverseError, match="model of Ada is missing"):
        other.restore(tmp_path / "save")
    assert other.avatars == []


def test_a_damaged_file_is_refused_and_changes_nothing(tmp_path):
    world, path, whole, chance = village(), tmp_path / "save", FIXTURE.read_bytes(), random.Random(1)
    world.find("Ada").teleport((7, 0, 7))
    world.step(0)
    before, events = described(world), heard(world, Event)
    damaged = [b"", b"[]", b"\x80\x04K\x01.", b"[" * 100_000, *(whole[:cut] for cut in range(1, len(whole) - 2, 97))]
    for at in chance.sample([at for at, byte in enumerate(whole) if chr(byte).isalnum()], 200):
        damaged.append(whole[:at] + bytes([whole[at] ^ 1 << chance.choice((0, 1, 2, 7))]) + whole[at + 1 :])
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(AltiverseError, match="save cannot be restored"):
            world.restore(path)
    for change, why in (
        (lambda file: file.update(altiverse_save=2), "upgrade Altiverse"),
        (lambda file: file["game"].update(space="moon"), "moon"),
        (lambda file: file["game"]["things"]["items"]["door"].update(kind="portal"), "portal"),
        (lambda file: file["game"]["things"]["avatars"]["bob"].update(position=[1e9, 0, 0]), "position"),
        (lambda file: file["game"]["sections"]["moods"]["bob"]["effects"][0].update(mood="smug"), "smug"),
        (lambda file: file["game"]["sections"]["looks"]["bob"]["look"].update(height=90), "height"),
        (lambda file: file["game"]["sections"]["stances"].update(nobody={}), "nobody"),
    ):
        with pytest.raises(AltiverseError, match=why):
            world.restore(edited(FIXTURE, path, change))
    for nowhere in (tmp_path, tmp_path / "none"):
        with pytest.raises(AltiverseError, match="file"):
            world.restore(nowhere)
    world.step(0)
    assert (described(world), events) == (before, [])


def test_a_save_that_fails_leaves_the_last_one(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    shutil.copy(FIXTURE, tmp_path / "save")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(AltiverseError, match="No space left"):
        World().save(tmp_path / "save")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [FIXTURE.read_bytes()]


@pytest.mark.parametrize("form", ["as saved", "from Windows", "from a later version"])
def test_a_saved_game_in_format_1_still_means_what_it_did(tmp_path, form, caplog):
    world, path = World(), FIXTURE
    if form == "from Windows":
        (path := tmp_path / "save").write_bytes(b"\xef\xbb\xbf" + FIXTURE.read_bytes().replace(b"\n", b"\r\n"))
    elif form == "from a later version":
        path = edited(FIXTURE, tmp_path / "save", lambda file: file["game"]["sections"].update(pets={"bob": "cat"}))
    world.restore(path)
    (ada, bob), (bench, door, cup) = world.avatars, world.items
    assert (ada.position, ada.heading, ada.look.height, ada.personality.get("extraversion")) == (
        (1, 0, 2),
        40,
        1.55,
        0.9,
    )
    assert ada.moods == pytest.approx({"happy": 0.6, "shy": 0.3 * 2**-0.25}) and ada.mood_target("happy") is bob
    assert (cup.holder, cup.hand, door.open, bob.seat, bob.name) == (ada, "left", True, bench, "Böb")
    assert (bob.moods, bob.variables, bob.effects[0].source) == ({"angry": 0.7}, {"speed": 1.3, "grudge": 2}, ada)
    assert ("pets" in caplog.text) == (form == "from a later version")
