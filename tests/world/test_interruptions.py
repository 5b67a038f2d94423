"""What is under way when the game cuts in: followers, removals, reloads and a change of owner."""

import pytest

from altiverse import AltiverseError, GestureEnded, GesturePlayed, Induced, ItemAdded, Joined, Reached, World
from tests.worlds import heard, run, run_until, write_pack


@pytest.fixture(autouse=True)
def nothing_is_logged_as_an_error(caplog):
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


def test_a_follower_may_remove_the_avatar_that_has_just_arrived():
    world = World()
    world.add_item("cursed_skull")  # where a cleared row lies
    ada = world.spawn("Ada", position=(10, 0, 0))
    ada.walk_to((10, 0, 1)).then(lambda _: world.remove(ada))
    run(world, 4)
    assert ada.removed


def test_a_follower_finds_a_removed_avatar_gone_and_leaves_nothing_in_its_row():
    world, refusals = World(), []
    ada = world.spawn("Ada", autonomous=False)

    def carry_on(_):
        with pytest.raises(AltiverseError, match="removed") as refusal:
            ada.say("Where was I? " * 20)
        refusals.append(refusal)

    ada.walk_to((0, 0, 9)).then(carry_on)
    world.remove(ada)
    bob = world.spawn("Bob", autonomous=False)
    run(world, 1)
    assert len(refusals) == 1
    assert bob.speech is None


def test_a_follower_that_begins_again_replaces_what_cut_it_short():
    world, again = World(), []
    ada = world.spawn("Ada", autonomous=False)
    ada.play("wave", loop=True).then(lambda _: again.append(ada.play("wave", loop=True)))
    ada.express("smile").then(lambda _: again.append(ada.express("smile")))
    intruders = [ada.play("wave", loop=True), ada.express("smile")]
    world.step(0)
    assert [playing.status for playing in intruders + again] == ["stopped", "stopped", "playing", "playing"]


def test_what_a_handler_does_at_a_compounds_end_does_not_depend_on_the_frame_rate(tmp_path):
    pack = write_pack(tmp_path, gestures__once="{mode: sequence, states: {only: {do: {gesture: nod}}}}")

    def times(fps):
        world = World(content=pack)
        ada, played = world.spawn("Ada", autonomous=False), heard(world, GesturePlayed)
        world.on(GestureEnded, lambda event: event.gesture == "once" and ada.play("once", speed=1.07))
        ada.play("once", speed=1.07)
        run(world, 4, fps)
        return [(event.gesture, event.time) for event in played]

    assert len(times(7)) > 4
    assert times(7) == times(31)


def test_a_leavers_task_is_not_inherited_with_its_row():
    world = World()
    ada, cup = world.spawn("Ada", autonomous=False), world.add_item("cup", (0, 1, 0.5))
    reached = heard(world, Reached)
    ada.pick_up(cup)
    run_until(world, lambda: reached)
    world.remove(ada)
    bob = world.spawn("Bob", position=(5, 0, 0), autonomous=False)
    cup.position = (0, 1, 3)
    run(world, 3)
    assert bob.position == (5, 0, 0)
    assert [event for event in reached if event.avatar is bob] == []


def test_a_compound_played_with_no_weight_still_ends():
    world = World()
    playing = world.spawn("Ada").play("greet", weight=0)
    run_until(world, lambda: playing.done, seconds=10)


def test_a_mood_survives_setting_off_a_trigger_that_ends_it(tmp_path):
    pack = write_pack(
        tmp_path,
        moods__nosy="states: {poke: {do: {use: true}}, also: {do: {face: smile}}}",
        moods__jumpy="{mode: flow, initial: a, states: {a: {}, b: {}}, transitions: [{from: a, to: b, on: zap}]}",
        items__socket="triggers: [{on: use, induce: {mood: jumpy}, send: zap}]",
    )
    world = World(content=pack)
    ada = world.spawn("Ada")
    ada.set_mood("nosy", target=world.add_item("socket"))
    run(world, 2)
    assert ada.moods == {"jumpy": 1}
    assert [state for state, activation in ada.states.items() if activation > 0.01] == ["jumpy/b"]


def test_a_mood_induced_in_every_frame_stays():
    world = World()
    ada = world.spawn("Ada", autonomous=False)
    for _ in range(200):
        ada.induce("fear", 0.9, hold=1, decay=2)
        world.step(1 / 20)
        assert ada.moods == {"fear": 0.9}


def test_a_source_can_refresh_its_effect_however_many_others_there_are():
    ada = World().spawn("Ada")
    effects = [ada.induce("sad", source=f"ghost {number}") for number in range(70)]
    assert effects[-1].status == "refused"
    assert ada.induce("sad", source="ghost 0") is effects[0]


@pytest.mark.parametrize("source", [None, 3, object()])
def test_only_a_source_can_be_blocked(source):
    with pytest.raises(AltiverseError, match="avatar, an item"):
        World().spawn("Ada").consent.block(source)


def brazier(radius, level, gesture="nod"):
    induce = f"{{mood: sad, level: {level}}}"
    return f"triggers: [{{on: enter, radius: {radius}, repeat: 0.5, gesture: {gesture}, induce: {induce}}}]"


def test_a_repeating_trigger_takes_up_a_reload(tmp_path):
    world = World(
        content=write_pack(tmp_path, items__brazier=brazier(3, 0.5, "twitch"), gestures__twitch="extends: nod")
    )
    ada, induced = world.spawn("Ada", autonomous=False), heard(world, Induced)
    world.add_item("brazier", (1, 0, 0))
    run(world, 1)
    (write_pack(tmp_path, items__brazier=brazier(3, 0.75)) / "gestures" / "twitch.yaml").unlink()
    world.reload()
    run(world, 1)
    assert induced[-1].level == 0.75
    write_pack(tmp_path, items__brazier=brazier(2.5, 0.75))
    world.reload()
    ada.teleport((20, 0, 0))
    run(world, 0.2)
    induced.clear()
    run(world, 2)
    assert induced == []


def test_a_spaces_rules_take_up_a_reload(tmp_path):
    world = World(content=write_pack(tmp_path, spaces__club="induce: {default: force}"), space="club")
    ada = world.spawn("Ada")
    effect = ada.induce("fear", hold=None)
    world.reload()
    assert effect.status == "active"
    write_pack(tmp_path, spaces__club="induce: {default: forbid}")
    world.reload()
    assert effect.done
    assert ada.induce("fear").status == "refused"


def test_a_gesture_that_a_reload_turns_into_another_sort_ends(tmp_path):
    world = World(content=write_pack(tmp_path, gestures__ponder="{mode: sequence, states: {wait: {duration: 60}}}"))
    playing = world.spawn("Ada").play("ponder")
    run(world, 0.5)
    write_pack(tmp_path, gestures__ponder="extends: nod")
    world.reload()
    run_until(world, lambda: playing.done, seconds=5)


@pytest.mark.parametrize("ours_at_first", [True, False])
def test_a_shared_avatar_has_its_personality_when_it_becomes_ours(ours_at_first):
    world = World()
    if not ours_at_first:
        world.roster.admit_avatar("barman", Joined("Sam"), remote=True)
    sam = world.spawn("Sam", id="barman", personality="reserved")
    world.roster.set_owned(sam.row, False)
    world.roster.set_owned(sam.row, True)
    twin = world.spawn("Twin", personality="reserved").personality
    assert twin.weights
    assert (sam.personality.traits, sam.personality.weights) == (twin.traits, twin.weights)


def test_our_avatar_makes_the_gesture_that_anothers_item_calls_for_and_leaves_it_the_rest(tmp_path):
    world = World(content=write_pack(tmp_path, items__brazier=brazier(3, 0.5)))
    item = world.roster.admit_item("theirs", ItemAdded("brazier"), remote=True)
    ada, played, entered = world.spawn("Ada", autonomous=False), heard(world, GesturePlayed), []
    item.on("enter", entered.append)
    run(world, 0.3)
    assert [(event.avatar, event.gesture) for event in played] == [(ada, "nod")]
    assert (ada.moods, entered) == ({}, [])


def test_a_stopped_task_leaves_alone_the_reach_that_follows_it():
    world = World()
    ada, reached = world.spawn("Ada", autonomous=False), heard(world, Reached)
    task = ada.pick_up(world.add_item("cup", (0, 1, 0.5)), "right")
    run_until(world, lambda: reached)
    task.stop()
    ada.reach("right", (0.3, 1.6, 0.3))
    run(world, 0.2)
    assert reached[-1].target == (0.3, 1.6, 0.3)


def test_a_repeats_falloff_does_not_depend_on_the_frame_rate(tmp_path):
    pack = write_pack(tmp_path, items__fire="triggers: [{on: enter, repeat: 0.35, falloff: 1, induce: {mood: fear}}]")

    def levels(fps):
        world = World(content=pack)
        world.add_item("fire", (0, 0, 2.9))
        world.spawn("Ada", autonomous=False).move((0, 0, 1))
        induced = heard(world, Induced)
        run(world, 2, fps)
        return [event.level for event in induced]

    assert len(levels(5)) > 4
    assert levels(5) == levels(47)


def test_withdrawing_consent_ends_a_caught_mood():
    world = World()
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(1, 0, 0))
    ada.set_mood("sad")
    run_until(world, lambda: bob.moods, fps=2)
    bob.consent.withdraw()
    assert bob.moods == {}


def test_long_holds_that_are_renewed_in_every_frame_leave_no_timers_behind():
    world = World()
    ada = world.spawn("Ada", autonomous=False)
    ada.express("jawOpen", hold=10)  # due first, so that the rest never come to the front
    for _ in range(3000):
        ada.set_mood("happy", hold=3600)
        ada.express("smile", hold=3600)
    assert len(world.store.clock._timers) < 2000
    world.step(11)
    assert ada.muscles["jawOpen"] < 0.3
    assert ada.moods == {"happy": 1}
