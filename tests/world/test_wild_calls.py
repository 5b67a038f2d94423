"""The whole public API, driven with wild values: each call works or raises AltiverseError, and the world stays sane."""

import logging
import math
from types import SimpleNamespace

import numpy as np
from hypothesis import Phase, settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from altiverse import AltiverseError, Event, World

JUNK = st.sampled_from(
    [None, "", "x", "\ud800", b"x", (), (1, 2), [], {}, True, math.nan, math.inf, -1, 1e300, 10**400]
)


def mostly(*sound):
    return st.one_of(*(st.sampled_from(sound),) * 6, JUNK)


SHARE = mostly(0, 1e-9, 0.3, 1, np.float32(0.5))
SECONDS = mostly(None, 0, 1e-7, 0.25, 3, 1e6)
SPEED = mostly(0.01, 1, 5.5, 100)
ANGLE = mostly(0, 180, -720.5, 1e12)
FLAG = st.booleans()
POINT = mostly((0, 0, 0), (1, 1, 1), (0.2, 1.4, 0.3), [-2, 0, 3], np.ones(3), (1e6, -1e6, 1e6), (0, math.nan, 0))
THING = st.builds(SimpleNamespace, thing=st.integers(0, 9))  # stands for an avatar or item, removed ones included
TARGET = st.one_of(POINT, THING, THING, st.builds(SimpleNamespace, world_position=POINT))
MOOD = mostly("happy", "fear", "flirty", "idle")
HAND = mostly("left", "right", "both", None)
GESTURE = mostly("wave", "kick_left", "greet", "pick_up", "give", "sit", "use", "put_down", "shake_hands", "carry_both")

AVATAR_CALLS = {
    "set_mood": (MOOD, SHARE, TARGET, SECONDS, SECONDS, FLAG),
    "induce": (MOOD, SHARE, SECONDS, SECONDS, TARGET, TARGET, mostly(None, {"speed": 0}, {"speed": 1e9}, {1: 2})),
    "shake_off": (),
    "send": (mostly("provoked"),),
    "explain": (mostly("happy/beam", "happy", "idle/stand/easy"),),
    "play": (GESTURE, SPEED, SHARE, FLAG, TARGET, mostly(None, "head", "overlay"), FLAG, FLAG, FLAG),
    "express": (mostly("smile", "jawOpen"), SHARE, SECONDS),
    "say": (mostly("Hello there", "你好 🙂 <red>", " "),),
    "chat": (mostly("hello", "lol"),),
    "look_at": (TARGET,),
    "reach": (HAND, TARGET, POINT, POINT),
    "point_at": (TARGET, HAND),
    "walk_to": (TARGET, SPEED),
    "turn_to": (TARGET,),
    "move": (POINT, ANGLE),
    "jump": (mostly(None, (1, 0, 1)), SHARE),
    "hit": (POINT, SHARE, mostly("head", "leftFoot"), TARGET),
    "fall": (POINT,),
    "get_up": (),
    "teleport": (POINT, ANGLE),
    "follow": (POINT, ANGLE),
    "set_gait": (mostly(None, "wave"),),
    "pick_up": (TARGET, HAND),
    "drop": (THING, POINT),
    "give": (THING, TARGET),
    "use": (TARGET,),
    "sit": (TARGET, SHARE),
    "shake_hands": (TARGET,),
    "bone_position": (mostly("head"),),
}
WORLD_CALLS = {
    "spawn": (mostly("Ada", "<b>"), mostly(None), POINT, ANGLE, mostly(None, "stoic"), FLAG, mostly(None, None, "npc")),
    "add_item": (mostly("cursed_skull", "love_potion", "door", "chair"), POINT, mostly(None, None, "npc")),
    "remove": (TARGET,),
    "find": (mostly("Ada"),),
    "load_clips": (JUNK,),
    "reload": (),
}
SETTINGS = {
    "stance": mostly("stand", "crouch", "sit", "lie", "climb", "kneel"),
    "look": mostly("mei", {"height": 2}, {"height": 9}),
    "position": POINT,
}


def calls(table):
    return st.one_of([st.tuples(st.just(name), st.tuples(*arguments)) for name, arguments in table.items()])


class Errors(logging.Handler):
    """Handlers' exceptions are logged rather than raised, so they are collected here."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.seen = []

    def emit(self, record):
        self.seen.append(self.format(record))


class WildWorld(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.errors, self.handles, self.deferred = World(seed=1), Errors(), [], []
        self.things = [self.world.spawn("Ada"), self.world.spawn("Bob", position=(1, 0, 1))]
        self.things += [self.world.add_item("love_potion", (0, 1, 0.5)), self.world.add_item("chair", (-1, 0, 0))]
        logging.getLogger("altiverse").addHandler(self.errors)
        self.world.on(Event, self.catch_up)

    def catch_up(self, _):
        """Calls that were put off are made from inside handlers and followers."""
        if self.deferred:
            self.deferred.pop()()

    def attempt(self, function, arguments=(), later=False):
        if later:
            self.deferred.append(lambda: self.attempt(function, arguments))
            return
        arguments = [self.things[a.thing % len(self.things)] if hasattr(a, "thing") else a for a in arguments]
        try:
            result = function(*arguments)
        except AltiverseError as error:
            assert str(error)
            return
        if hasattr(result, "done"):
            self.handles.append(result)
            if hasattr(result, "then"):
                result.then(self.catch_up)
        elif hasattr(result, "removed"):
            self.things.append(result)

    @rule(who=st.integers(0, 9), call=calls(AVATAR_CALLS), later=FLAG, dt=st.sampled_from([0, 0.02, 0.7]))
    def call_an_avatar(self, who, call, later, dt):
        avatars = [thing for thing in self.things if hasattr(type(thing), "moods")]
        self.attempt(getattr(avatars[who % len(avatars)], call[0]), call[1], later)
        self.world.step(dt)

    @rule(call=calls(WORLD_CALLS), later=FLAG)
    def call_the_world(self, call, later):
        self.attempt(getattr(self.world, call[0]), call[1], later)

    @rule(thing=THING, setting=st.one_of([st.tuples(st.just(name), value) for name, value in SETTINGS.items()]))
    def assign(self, thing, setting):
        def assign_if_it_can(subject):
            if getattr(getattr(type(subject), setting[0], None), "fset", None):
                setattr(subject, *setting)

        self.attempt(assign_if_it_can, [thing])

    @rule(height=mostly(0.0, 3, -1e5))
    def lay_ground(self, height):
        self.world.ground = lambda x, z: height

    @rule(which=st.integers(0, 99), later=FLAG)
    def stop_something(self, which, later):
        if self.handles:
            handle = self.handles[which % len(self.handles)]
            self.attempt(getattr(handle, "stop", None) or handle.cancel, (), later)

    @rule(dt=mostly(0, 1e-9, 1 / 60, 2, 9))
    def step(self, dt):
        self.attempt(self.world.step, [dt])

    @invariant()
    def is_sane(self):
        assert self.errors.seen == []
        for avatar in self.world.avatars:
            assert sum(avatar.moods.values()) <= 1 + 1e-9
            assert all(0 <= value <= 1 for value in (*avatar.muscles.values(), *avatar.states.values()))
            assert np.isfinite([avatar.position, *map(avatar.bone_position, ("head", "leftHand", "rightFoot"))]).all()

    def teardown(self):
        logging.getLogger("altiverse").removeHandler(self.errors)
        self.world.close()


TestWildWorld = WildWorld.TestCase
TestWildWorld.settings = settings(max_examples=60, stateful_step_count=50, phases=[Phase.generate])
