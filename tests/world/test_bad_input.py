"""Every public call and attribute works or raises an AltiverseError, whatever it is given."""

import inspect
import logging
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from altiverse import AltiverseError, Event, GameEvent, Replay, World, actors
from altiverse.app.lounge import furnish, invite
from altiverse.engine.stills import sheet
from altiverse.engine.ui.lettering import text_image
from altiverse.figure.look import random_look
from altiverse.models.export import write_glb
from tests.bad_input import raw_errors_of_call, raw_errors_of_methods, unguarded
from tests.engine.dummy import ball, model
from tests.worlds import write_pack

NETWORK = "sensors: {s: f}\nfacts: {f: false}\ngoals: {s: once}\nskills: {go: {adds: [s], do: [{wait: 1}]}}"


def ignore(*_):
    pass


@pytest.fixture
def here(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    with World() as world:
        ada, bob, cup = world.spawn("Ada"), world.spawn("Bob", position=(1, 0, 1)), world.add_item("cup", (0, 1, 0.4))

        def step():
            caplog.clear()
            world.step(0.11)
            failed = [record for record in caplog.records if record.levelno >= logging.ERROR and record.exc_info]
            assert not failed, failed[0].exc_info[1]

        yield SimpleNamespace(world=world, ada=ada, bob=bob, cup=cup, step=step)


def test_the_calls_of_a_world_and_of_what_it_hands_out(here):
    world, ada, bob, cup, step = vars(here).values()
    sound = {"name": "Cy", "kind": "cup", "handler": ignore, "callback": ignore, "seconds": 9, "dt": 0, "mood": "happy"}
    sound |= {"on.kind": Event, "off.kind": Event, "avatars": [ada], "thing": world.spawn("Di"), "path": "a.rec"}
    sound |= {"avatar": ada, "point": (2, 0, 2), "start": (0, 1, 0), "end": (2, 1, 2), "set_model.model": None}
    world.save("a.json")
    with World() as other:
        found = raw_errors_of_call(other.restore, {"path": "a.json"})
    apart = "add_action add_sense add_pose_stage remove_pose_stage issue latest restore"
    found |= raw_errors_of_methods(world, sound, step, f"enter_space connect load_model load_clips {apart}")
    sound |= {"bone": "head", "gesture": "wave", "expression": "smile", "text": "Hi", "target": bob, "hand": "left"}
    sound |= {"velocity": (1, 0, 0), "point": (0, 0, 0), "heading": 0, "item": cup, "to": bob, "other": bob}
    sound |= {"event": min(world.library.events), "state": "idle", "rotation": (0, 9, 0), "weights": {"jawOpen": 1}}
    sound |= {"direction": (0, 0, 1)}
    sound |= {"pair.name": "hug", "variable": min(world.library.memories), "amount": 1}
    found |= raw_errors_of_methods(ada, sound, step, "drop wear take_off remember track broadcast")
    found |= raw_errors_of_call(ada.track, {"protocol": "vmc", "port": 0}, lambda _: step(), "host phone")
    listening = {"protocol": "vmc", "port": bob.track("vmc", port=0).port}
    found |= raw_errors_of_call(ada.broadcast, listening, lambda sending: (step(), sending.close()), "host")
    found |= raw_errors_of_call(ada.remember, {"variable": "fondness", "amount": 1, "person": bob})
    with World(content=write_pack(Path("pack"), items__hat="wear: head")) as other:
        cy, worn = other.spawn("Cy"), {"item": other.add_item("hat"), "instant": True}
        found |= raw_errors_of_call(cy.wear, worn) | raw_errors_of_call(cy.take_off, worn, lambda _: cy.wear(**worn))
    found |= raw_errors_of_methods(cup, {"occasion": "use", "handler": ignore}, step)
    found |= raw_errors_of_methods(ada.play("wave", loop=True), {"follower": ignore, "reason": "hit"}, step)
    sound = {"pcm": b"00", "follower": ignore, "reason": "hit"}
    found |= raw_errors_of_methods(ada.stream(), sound, step, "silence feed_timed begin")  # the synthesiser's calls
    found |= raw_errors_of_methods(ada.personality, {"name": "empathy", "value": 1, "preset": "stoic"}, step)
    found |= raw_errors_of_methods(
        ada.consent, {"mood": "fear", "rule": "ask", "source": bob}, step, "decide decide_touch blocks shuts_out"
    )
    sound = {"centre": (9, 0, 9), "size": (1, 1, 1), "radius": 1, "key": 1, "start": (0, 0), "end": (5, 5)}
    found |= raw_errors_of_methods(world.obstacles, sound, step, "is_free edge_near route route_to_ring")
    found |= raw_errors_of_call(world.library.listed, {"kind": "moods"})
    found |= raw_errors_of_call(world.library.label, {"kind": "moods", "name": "happy"})
    found |= raw_errors_of_call(world.voice.prepare, {"audio": silence()})
    found |= raw_errors_of_methods(world.sharing, {"avatar": ada}, step, "share hide")
    found |= raw_errors_of_call(World, {})
    with world.record("b.rec"):
        step()
    found |= raw_errors_of_call(Replay, {"path": "b.rec"}, Replay.close)
    with Replay("b.rec") as replay:
        found |= raw_errors_of_methods(replay, {"dt": 0.1, "time": 0}, skip="receive")
    assert not found, "\n".join(map(str, found.items()))


class Score(GameEvent):
    lasts = True
    points: int


def test_the_calls_that_extend_a_world(tmp_path):
    world = World(content=write_pack(tmp_path, custom_senses__cold="range: [0, 9]", custom_actions__puff="label: Puff"))
    ada = world.spawn("Ada")

    def use(_):
        world.step(0.11)
        if "sway" in world.pose_stages:
            world.remove_pose_stage("sway")

    found = raw_errors_of_call(world.add_action, {"name": "puff", "handler": ignore}, use)
    found |= raw_errors_of_call(world.add_sense, {"name": "cold", "function": len}, use)
    found |= raw_errors_of_call(world.add_pose_stage, {"name": "sway", "function": ignore}, use)
    found |= raw_errors_of_call(world.issue, {"issuer": ada, "event": Score(1)}, use)
    found |= raw_errors_of_call(world.latest, {"issuer": ada, "kind": Score})
    world.add_pose_stage("sway", ignore)
    found |= raw_errors_of_call(world.remove_pose_stage, {"name": "sway"})
    assert not found, "\n".join(map(str, found.items()))


def silence():
    import soundfile

    soundfile.write("a.wav", [0.0] * 800, 16000)
    return "a.wav"


def test_the_calls_that_the_manual_imports_from_elsewhere(here):
    found = raw_errors_of_call(random_look, {"seed": 1}) | raw_errors_of_call(text_image, {"text": "a"})
    found |= raw_errors_of_call(sheet, {"images": [text_image("a")]})
    found |= raw_errors_of_call(write_glb, {"path": "a.glb", "model": model(ball("head", 0.1, (1, 0, 0, 1)))})
    for call in (furnish, invite):
        found |= raw_errors_of_call(call, {"world": here.world})
    assert not found, "\n".join(map(str, found.items()))


def test_a_replay_says_why_it_is_not_paused_when_its_world_is_stepped_directly(here, caplog):
    with here.world.record("a.rec"):
        here.world.step(1)
    with Replay("a.rec") as replay:
        replay.speed = 2
        replay.step(0.1)
        assert not caplog.text
        replay.world.step(0.1)
    assert "application.paused" in caplog.text


def test_the_calls_of_actors(here):
    world, ada, bob, cup, step = vars(here).values()

    def tried(actor):
        step()
        actor.stop()

    def steered(behaviour):
        try:
            actors.Swarm([(0, 0, 0), (1, 0, 0)]).step(0.1, behaviour)
        except AltiverseError:
            return

    company, scenery, script = actors.Company(world), actors.Scenery(world), actors.read_script("Ada waves.")
    network, found = actors.Network.from_text(NETWORK), {}
    sound = {"world": world, "avatar": ada, "avatars": [ada, bob], "network": network, "company": company}
    sound |= {"script": script, "reply": lambda _: "Hi", "target": bob, "points": [(0, 0, 0), (1, 0, 1)]}
    sound |= {"centres": [(3, 0, 3)], "radii": 1, "walls": [[(2, 0, 0), (2, 0, 2)]], "positions": [(0, 0, 0)]}
    sound |= {"scenery": scenery, "name": "bar", "position": (1, 0, 1), "text": "Ada waves.", "true": []}
    uses = {
        "Crowd Contagion GoalActor Company Performance Servant Conversationalist": tried,
        "Seek Flee Arrive Pursue Evade Wander FollowPath AvoidObstacles AvoidWalls Separation": steered,
        "Alignment Cohesion AvoidCollisions Brake Sum Priority": steered,
        "Swarm": lambda swarm: swarm.step(0.1),
        "Sight": lambda sight: sight.people(),
        "Scenery": lambda made: made.called("cup"),
        "Landmark": lambda landmark: actors.Sight(actors.Scenery(world, [landmark]), ada).sees(landmark),
        "read_script rehearse": ignore,
    }
    for names, use in uses.items():
        for call in (getattr(actors, name) for name in names.split()):
            needed = [p.name for p in inspect.signature(call).parameters.values() if p.default is p.empty]
            found |= raw_errors_of_call(call, {key: sound[key] for key in needed if key in sound}, use)
    for load in (actors.load_network, actors.load_script, actors.load_chat_rules, actors.Network.from_text):
        for junk in (None, 3, [], "x" * 5000):
            try:
                load(junk)
            except AltiverseError:
                continue
            except Exception as error:
                found[load.__name__] = repr(error)
    sound |= {"role": "drinker", "listener": ada, "near": ada, "thing": cup, "noun": "cup", "seat": cup, "me": ada}
    sound |= {"spot": (0, 0, 0), "goal": "s", "dt": 0.1, "velocities": np.zeros((1, 3)), "values": 1, "radius": 1}
    goal_actor = actors.GoalActor(world, bob, network, {"bar": cup})
    for thing in (company, scenery, actors.Sight(scenery, ada), goal_actor, actors.Swarm([(0, 0, 0)])):
        found |= raw_errors_of_methods(thing, sound, step)
    assert not found, "\n".join(map(str, found.items()))


def test_an_assignment_to_a_name_of_ours_is_checked_or_refused(here):
    world, ada, bob, cup, step = vars(here).values()
    with world.record("a.rec") as recorder:
        step()
    company = actors.Company(world)
    handles = [world, ada, cup, ada.play("wave"), ada.induce("fear"), ada.stream(), world.every(1, ignore), recorder]
    handles += [world.sharing]
    handles += [ada.consent, ada.personality, world.obstacles, Replay("a.rec"), company, actors.Servant(world, bob)]
    handles += [actors.Crowd(world, [ada]), actors.Contagion(world, [ada]), actors.Swarm([(0, 0, 0)])]
    handles += [actors.GoalActor(world, ada, actors.Network.from_text(NETWORK))]
    handles += [actors.Performance(company, actors.read_script("Ada waves."))]
    handles += [actors.Conversationalist(world, ada, lambda _: None)]
    found = {name: fault for handle in handles for name, fault in unguarded(handle, step).items()}
    assert not found, "\n".join(map(str, found.items()))


@pytest.mark.parametrize("which", ["ada", "cup"])
def test_an_entitys_names_act_or_are_refused(here, which):
    thing = getattr(here, which)
    thing.x, thing.y, thing.z, thing.rotation_y = 3, 1, -2, 90
    thing.x += 1
    here.step()
    assert (*thing.position, thing.heading) == (thing.x, thing.y, thing.z, thing.rotation_y) == (4, 1, -2, 90)
    for name in ("rotation", "rotation_x", "world_position", "scale", "color", "enabled", "parent", "id"):
        with pytest.raises(AltiverseError, match=f"{type(thing).__name__}.{name} cannot be assigned: "):
            setattr(thing, name, 1)


def test_a_refused_assignment_says_what_to_do_and_changes_nothing(here):
    with pytest.raises(AltiverseError, match="pick_up"):
        here.cup.holder = here.ada
    with pytest.raises(AltiverseError, match="a method"):
        here.ada.jump = True
    assert here.cup.holder is None and callable(here.ada.jump)


def test_a_games_subclass_can_give_an_entitys_name_a_meaning():
    class Level(World):
        @property
        def paused(self):
            return self.frozen

        @paused.setter
        def paused(self, paused):
            self.frozen = paused

    level = Level()
    level.paused = True
    assert level.paused


def test_arrays_are_only_of_this_worlds_avatars(here):
    here.world.remove(here.bob)
    for stranger in (World().spawn("Zed", position=(50, 0, 50)), here.bob):
        with pytest.raises(AltiverseError, match="not an avatar of this world"):
            here.world.positions([here.ada, stranger])
    assert here.world.positions(iter([here.ada])).tolist() == [[0, 0, 0]]
