"""What an item can say beyond a mood at a distance: held, worn, drop, touch, when, stack, state, sound and prop."""

import wave

import pytest

from altiverse import AltiverseError, Event, Replay, Triggered, World
from altiverse.engine.sound.items import audible
from tests.commands import altiverse
from tests.worlds import heard, run, run_until, write_pack

FILES = {
    "items__ale": """
        state: {sips: 3}
        variables: {drinks: {half_life: 120}}
        use: drink
        triggers:
          - on: use
            when: sips > 0
            add: {sips: -1, drinks: 1}
            sound: gulp.wav
            induce: {mood: happy, level: 0.3, hold: 20, decay: 5, stack: true}
          - {on: drop, when: sips > 0, induce: {mood: sad}}
        """,
    "items__ring": """
        wear: leftRingProximal
        size: [0.02, 0.02, 0.02]
        triggers:
          - {on: worn, induce: {mood: angry, level: 0.8, hold: 3, decay: 0.5}}
          - {on: touch, when: worn, induce: {mood: fear, target: giver}}
        """,
    "items__radio": """
        portable: false
        state: {playing: false}
        sound: {file: gulp.wav, when: playing, radius: 10}
        triggers:
          - {on: use, toggle: playing}
          - {on: enter, repeat: 1, when: playing and extraversion is high, induce: {mood: happy}}
        """,
    "items__doll": "triggers: [{on: held, when: mood.sad, induce: {mood: shy, level: 0.5, hold: 0, decay: 0.2}}]",
    "items__mask": "{wear: head, triggers: [{on: touch, wear: true}]}",
    "gestures__toast": "{extends: drink, prop: ale}",
    "gestures__speech": "{prop: {item: ale, hand: left}, states: {talk: {do: {gesture: nod}}}}",
    "spaces__inn": """
        items: [ale, ale, {kind: radio, position: [3, 0, 1], heading: 90}]
        characters: [{name: Mara, position: [0, 0, 4], mood: confident, holding: [ale], wearing: [mask]}]
        """,
}


def write_inn(folder):
    with wave.open(str(write_pack(folder, **FILES) / "gulp.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16000))
    return folder


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return write_inn(tmp_path_factory.mktemp("inn"))


@pytest.fixture
def world(pack):
    with World(content=pack) as world:
        yield world


def finish(world, task):
    run_until(world, lambda: task.done, fps=10)
    assert task.status == "finished", task.reason


def test_the_pack_is_sound(pack):
    assert altiverse("check", "--strict", pack).status == 0


def test_an_ale_stacks_runs_dry_and_wears_off(world):
    ada, ale, other = world.spawn("Ada"), world.add_item("ale", (0, 1, 0.5)), world.add_item("ale", (0.3, 1, 0.5))
    levels = []
    for _ in range(4):
        finish(world, ada.use(ale))
        levels.append(ada.moods["happy"])
    assert levels == pytest.approx([0.3, 0.6, 0.9, 0.9]) and ada.recall("drinks") == pytest.approx(3, abs=0.2)
    assert (ale.state, other.state) == ({"sips": 0}, {"sips": 3})
    finish(world, ada.drop(ale))
    assert "sad" not in ada.moods
    finish(world, ada.use(other))
    assert ada.moods["happy"] == 1
    finish(world, ada.drop(other))
    assert "sad" in ada.moods
    world.step(70)
    assert not ada.effects


def test_a_ring_works_while_it_is_worn_and_spreads_by_touch(world):
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(0, 0, 3))
    ring, fired = world.add_item("ring", (0, 1, 0.5)), heard(world, Triggered)
    finish(world, ada.use(ring))
    assert (ada.wearing, ada.holding, ring.worn, ring.holder, ring.hand) == ([ring], [], True, ada, None)
    world.step(40)
    assert ada.moods == {"angry": 0.8} and ring.position == ada.bone_position("leftRingProximal")
    finish(world, bob.walk_to(ada, within=0.8))
    bob.reach("right", ada)
    world.step(3)
    assert bob.mood == "fear" and bob.mood_target("fear") is ada and "fear" not in ada.moods
    assert [(e.avatar, e.on, e.other) for e in fired] == [(ada, "worn", None), (bob, "touch", ada)]
    assert bob.pick_up(ring).reason == "Ada has it"
    ada.take_off(ring, instant=True)
    world.step(2.9)
    assert ada.holding == [ring] and ada.moods["angry"] == 0.8
    world.step(4)
    assert "angry" not in ada.moods


@pytest.mark.parametrize("guard", ["shake", "block", "forbid", "decline"])
def test_what_is_worn_obeys_consent(world, guard):
    ada, ring = world.spawn("Ada"), world.add_item("ring")
    ada.consent.set("angry", {"forbid": "forbid", "decline": "ask"}.get(guard, "allow"))
    ada.wear(ring, instant=True)
    world.step(1)
    {"shake": ada.shake_off, "block": lambda: ada.consent.block("ring"), "forbid": str}.get(
        guard, lambda: ada.effects[0].decline()
    )()
    world.step(20)
    assert not ada.effects and "angry" not in ada.moods


def test_a_touch_can_put_an_item_on_unless_it_is_blocked(world):
    ada, bob, mask = world.spawn("Ada"), world.spawn("Bob", position=(0, 0, 1)), world.add_item("mask", (0, 1, 0.5))
    bob.consent.block("mask")
    bob.reach("right", mask)
    world.step(2)
    assert mask.holder is None
    ada.reach("left", (0, 1.1, 0.45))
    world.step(1)
    assert ada.wearing == [mask]
    finish(world, ada.drop(mask))


def test_a_condition_scales_a_mood_for_as_long_as_the_item_is_held(world):
    ada, doll = world.spawn("Ada"), world.add_item("doll")
    ada.pick_up(doll, instant=True)
    world.step(3)
    assert not ada.effects
    ada.induce("sad", 0.4, hold=20, decay=0)
    world.step(10)
    assert ada.moods["shy"] == pytest.approx(0.2)
    world.remove(doll)
    world.step(4)
    assert "shy" not in ada.moods


def test_a_radio_is_switched_on_and_heard(world):
    ada = world.spawn("Ada", personality="outgoing")
    bob, radio = world.spawn("Bob", position=(1.5, 0, 1), personality="reserved"), world.add_item("radio", (0, 1, 1))
    world.step(2)
    assert not ada.effects and not audible(world, (0, 1, 1))
    finish(world, ada.use(radio))
    world.step(1.1)
    assert radio.state["playing"] is True and ada.effects and not bob.effects
    assert [[each.volume for each in audible(world, (x, 1, 1)).values()] for x in (0, 5, 11)] == [[1], [0.25], []]
    radio.set(playing=False)
    assert not audible(world, (0, 1, 1))
    with pytest.raises(AltiverseError, match='did you mean "playing"'):
        radio.set(plaing=True)


def test_a_prop_comes_and_goes_with_its_gesture(world):
    ada = world.spawn("Ada")
    for name, mirror, hand in (("toast", False, "right"), ("toast", True, "left"), ("speech", False, "left")):
        playing = ada.play(name, mirror=mirror)
        assert ada.props == {hand: "ale"} and not world.items
        finish(world, playing)
        assert ada.props == {}
    ada.pick_up(world.add_item("cup"), instant=True)
    ada.play("toast")
    assert ada.props == {}


def test_a_space_places_its_things_and_takes_them_away(pack):
    world = World(content=pack, space="inn")
    mara, ada = world.find("Mara"), world.spawn("Ada")
    assert (mara.mood, mara.holding[0].kind, mara.wearing[0].kind) == ("confident", "ale", "mask")
    assert world.find("inn/radio-1").position == (3, 0, 1) and len({item.position for item in world.items}) == 5
    assert ada.look == World().spawn("Ada").look
    world.remove(world.find("inn/ale-1"))
    world.reload()
    assert len(world.items) == 4
    world.space = None
    assert world.avatars == [ada] and not world.items


def play_scene(world, fps):
    ada, ale, ring = world.spawn("Ada"), world.add_item("ale", (0, 1, 0.5)), world.add_item("ring", (0.4, 1, 0.5))
    ada.wear(ring).then(lambda _: ada.use(ale))
    run(world, 11, fps)
    ada.play("toast")
    run(world, 1, fps)
    return ada, ale, ring


def test_it_is_the_same_at_any_frame_rate(pack):
    def events(fps):
        told = heard(world := World(content=pack), Event)
        play_scene(world, fps)
        return [(type(event), round(event.time, 4)) for event in told if event.replicated]

    assert events(1) == events(17)


def test_it_is_recorded_and_saved(world, pack, tmp_path):
    with world.record(tmp_path / "a.rec"):
        play_scene(world, 2)
    world.save(tmp_path / "a.json")
    with Replay(tmp_path / "a.rec", World(content=pack)) as replay:
        replay.seek(11.8)
        (ada,), state = replay.world.avatars, [item.state for item in replay.world.items if item.kind == "ale"]
        assert ([item.kind for item in ada.wearing], state) == (["ring"], [{"sips": 2}])
    later = World(content=pack)
    for each in (later, world):
        each.restore(tmp_path / "a.json")
        each.step(10)
        ada = each.find("Ada")
        assert ada.holding[0].state == {"sips": 2} and ada.wearing[0].kind == "ring"
        assert {effect.mood: effect.level for effect in ada.effects} == {"angry": 0.8, "happy": 0.3}
        each.remove(ada.wearing[0])
        each.step(8)
        assert "angry" not in ada.moods


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{state: {sips: 3}, triggers: [{on: use, when: sipps > 0}]}", 'did you mean "sips"'),
        ("{state: {sips: 3}, triggers: [{on: use, add: {sip: 1}}]}", 'did you mean "sips"'),
        ("{state: {sips: 3}, triggers: [{on: use, set: {sips: 4}}]}", "goes from 0 to 3"),
        ("{state: {sips: 3}, triggers: [{on: use, toggle: sips}]}", "true or false"),
        ("triggers: [{on: use, when: level is high}]", 'no input, output or state "level"'),
        ("triggers: [{on: worn, induce: {mood: sad}}]", "cannot be worn"),
        ("wear: haed", 'did you mean "head"'),
        ("sound: none.wav", "no such audio file"),
        ("sound: ../../tune.wav", "outside the pack"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(AltiverseError, match=message):
        World(content=write_pack(tmp_path, items__thing=text))
