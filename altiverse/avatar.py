"""An avatar: a handle on one row of its world's arrays."""

from collections.abc import Iterable
from typing import Any

import msgspec

from altiverse import checks
from altiverse.body.body import BodySystem
from altiverse.checks import XYZ
from altiverse.errors import AltiverseError, escaped, unknown
from altiverse.events import GaitChanged, GesturePlayed, InductionAsked, LookChanged, Struck, quantise
from altiverse.figure.look import Look
from altiverse.handles.posable import Posable
from altiverse.handles.remembering import Remembering
from altiverse.handles.shown import Shown
from altiverse.handles.sociable import Sociable
from altiverse.handles.trackable import Trackable
from altiverse.items.item import Item
from altiverse.library.machines import IDLE
from altiverse.microphone.microphone import Microphone
from altiverse.mind.behaviour.blows import direction_of
from altiverse.mind.mind import Mind
from altiverse.mind.mood.consent import Consent
from altiverse.mind.mood.empathy import Caught
from altiverse.mind.mood.inductions import Effect
from altiverse.mind.mood.levels import Envelope
from altiverse.mind.mood.personality import Personality
from altiverse.mind.speech.live import LiveSpeech
from altiverse.playing import Playing
from altiverse.state.display import Display
from altiverse.state.tables import Places
from face.muscles import MUSCLES
from skeleton.core.humanoid import BONE

FASTEST = 100.0  # metres a second
_ADVICE = {
    "id autonomous": "it is chosen in `World.spawn`",
    "name": "it is chosen in `World.spawn`, or call `World.rename`",
    "model": "it is chosen in `World.spawn`, or call `World.set_model`",
    "removed": "call `world.remove`",
    "velocity": "call `move`",
    "moods chosen_moods": "call `set_mood`",
    "muscles": "call `set_muscles` or `express`",
    "speech": "call `say`",
    "seat": "call `sit`",
    "holding": "call `pick_up` or `drop`",
    "wearing": "call `wear` or `take_off`",
    "personality": "call `personality.apply` or `personality.set`",
    "scale scale_x scale_y scale_z": "assign a `look`, which has a height",
    "color": "assign `tint`, or a `look`",
    "enabled": "assign `visible`, or call `world.remove`",
    "parent world_parent": "call `stage.bind`",
}


class Avatar(Shown, Posable, Remembering, Sociable, Trackable, fixed="id name removed", advice=_ADVICE):
    """Made by `World.spawn`. A target is a point, an avatar, an item, or anything with a `world_position`.

    Calls that would change a remote avatar raise, except `induce`.
    """

    def __init__(self, mind: Mind, body: BodySystem, id: str, row: int, name: str) -> None:
        self.id = id
        self.name = name
        self.removed = False
        self._mind, self._row = mind, row
        self._body, self._store = body, mind.store
        self._hand_out = mind.bus.hand_out
        self._look = Look()
        self._microphone: Microphone | None = None

    def __repr__(self) -> str:
        return f"<Avatar {self.name!r} {escaped(self.id)}>"

    @property
    def row(self) -> int:
        if self.removed:
            raise AltiverseError(f'the avatar "{escaped(self.name)}" has been removed from its world')
        return self._row

    @property
    def remote(self) -> bool:
        return bool(self._mind.store.places.arrays.remote[self.row])

    @property
    def autonomous(self) -> bool:
        return bool(self._mind.store.places.arrays.autonomous[self.row])

    @property
    def model(self) -> str:
        """The key of the model that it is shown with: "default" for the generated avatar."""
        return self._mind.store.model_of(self.row).key

    @property
    def _own_row(self) -> int:
        if self.remote:
            name = escaped(self.name)
            raise AltiverseError(f'"{name}" is a remote avatar: only its owner can change it, but you can induce')
        return self._row

    @property
    def _places(self) -> Places:
        self._mind.move()  # inside a handler, the world stands between two frames
        return self._mind.store.places.arrays

    @property
    def _display(self) -> Display:
        return self._mind.store.display.arrays

    # What it is like now

    @property
    def position(self) -> XYZ:
        """Between its feet. Assigning it teleports."""
        return XYZ(*self._places.position[self.row].tolist())

    @position.setter
    def position(self, point: Any) -> None:
        self.teleport(point)

    @property
    def velocity(self) -> XYZ:
        return XYZ(*self._places.velocity[self.row].tolist())

    @property
    def wanted_velocity(self) -> XYZ | None:
        """What `move` last gave it, or None once a walk or a task has taken over."""
        wanted = self._mind.mover.wanted_velocity(self.row)
        return None if wanted is None else XYZ(*wanted)

    @property
    def heading(self) -> float:
        """Degrees clockwise from +z, seen from above, as Ursina's `rotation_y`: from 0 up to 360."""
        heading = float(self._places.heading[self.row]) % 360
        return heading if heading < 359.75 else 0.0  # a walk straight ahead may end a hair to the left

    @heading.setter
    def heading(self, heading: float) -> None:
        self.teleport(self.position, checks.number("heading", heading))

    @property
    def moods(self) -> dict[str, float]:
        if self.remote:
            return {mood: level for mood, (level, _) in self._mind.states.felt(self._row).items()}
        return self._mind.moods.levels(self._row)

    @property
    def mood(self) -> str | None:
        """The strongest of `moods`. Setting it is `set_mood`."""
        moods = self.moods
        return max(moods, key=moods.__getitem__, default=None)

    @mood.setter
    def mood(self, mood: str | None) -> None:
        self.set_mood(mood)

    @property
    def chosen_moods(self) -> dict[str, float]:
        """The levels given to `set_mood`, before inductions push them aside."""
        return {mood: chosen.level for mood, chosen in self._mind.moods.chosen(self._own_row).items()}

    @property
    def caught_moods(self) -> list[Caught]:
        """What has drifted over from people nearby, each as its `mood`, `level` and `source`."""
        return self._mind.empathy.caught(self._own_row)

    def mood_target(self, mood: str) -> Any:
        """What a mood that it feels is about: an avatar, an item, a point, or None."""
        target = self._mind.states.felt(self.row).get(self._mood(mood), (0, None))[1]
        return self._mind.handle_of(target) if isinstance(target, str) else target

    @property
    def states(self) -> dict[str, float]:
        """Activations above zero, by path."""
        return self._mind.states.activations(self.row)

    @property
    def outputs(self) -> dict[str, float]:
        """The running moods' outputs, as "shy/energy" and, from the strongest mood that has one, as "energy"."""
        return self._mind.agent.outputs(self.row)

    @property
    def muscles(self) -> dict[str, float]:
        self._body.update_lod.watch(self.row)
        return dict(zip(MUSCLES, self._body.head.muscles(self.row).tolist(), strict=True))

    @property
    def speech(self) -> str | None:
        """What it is saying."""
        return self._mind.perception.lines.get(self.row)

    @property
    def holding(self) -> list[Item]:
        return self._mind.placement.held_by(self.row)

    @property
    def wearing(self) -> list[Item]:
        return self._mind.placement.worn_by(self.row)

    @property
    def props(self) -> dict[str, str]:
        """By hand, the kinds of item that its gestures are showing there."""
        return {prop.hand: prop.kind for prop in self._mind.props.shown(self.row)}

    @property
    def seat(self) -> Item | None:
        """The item that it sits on."""
        seat = self._mind.seats.seat_of(self.row)
        return seat.item if seat else None

    def bone_position(self, bone: str) -> XYZ:
        """Where one of the 55 VRM bones is, in the world."""
        if checks.text("a bone's name", bone) not in BONE:
            raise unknown("bone", bone, BONE)
        self._body.update_lod.watch(self.row)
        return XYZ(*map(float, self._body.poser.bone_position(self.row, BONE[bone])))

    @property
    def look(self) -> Look:
        """The generated avatar's parameters. Assign a Look, or the name of one in the packs."""
        return self._look

    @look.setter
    def look(self, look: Look | str) -> None:
        fields, usual = msgspec.structs.asdict(self._mind.store.library.look(look)), Look()
        changes = {name: value for name, value in fields.items() if value != getattr(usual, name)}
        self._mind.store.events.issue(self._own_row, LookChanged(changes))

    # Moods

    def set_mood(
        self,
        mood: str | None,
        level: float = 1.0,
        target: Any = None,
        hold: float | None = None,
        decay: float | None = None,
        mix: bool = False,
        usual: bool = False,
    ) -> None:
        """Replace the chosen mood, or with `mix` set one and keep the others. None or "idle" clears them.

        It stays at `level` for `hold` seconds (None: until changed), then halves every `decay` (None: 2 s).
        A `usual` mood gives way to those of the avatar's temperament, and any other holds them off.
        """
        row, mind, mix, usual = self._own_row, self._mind, checks.flag("mix", mix), checks.flag("usual", usual)
        level, times = (
            checks.number("level", level, 0, 1),
            (checks.seconds("hold", hold), checks.seconds("decay", decay)),
        )
        if mood is None or self._mood(mood) == IDLE:
            mind.choices.choose(row, None, mix)
        else:
            mind.choices.choose(
                row,
                Envelope(mood, level, mind.store.clock.now, *times, mind.tracker.resolve(target), usual),
                mix,
                target,
            )

    def induce(
        self,
        mood: str,
        level: float = 1.0,
        hold: float | None = 5,
        decay: float | None = 2,
        source: "Avatar | Item | None" = None,
        target: Any = None,
        set: dict[str, float] | None = None,
    ) -> Effect:
        """Put a mood on it, if the space's rules and its player allow. `set` holds variables that last as long."""
        resolve = self._mind.tracker.resolve
        if self._mood(mood) == IDLE:
            raise AltiverseError('"idle" is what is left of the other moods, and cannot be induced')
        if not isinstance(set, dict | None):
            raise AltiverseError(f"set must map names to numbers, not {set!r:.80}")
        request = InductionAsked(
            mood,
            quantise(checks.number("level", level, 0, 1)),
            checks.seconds("hold", hold),
            checks.seconds("decay", decay),
            self._mind.tracker.source(source),
            resolve(target),
            {checks.text("a variable's name", name): checks.number(name, value) for name, value in (set or {}).items()},
        )
        return self._mind.inductions.induce(self.row, request)

    def shake_off(self) -> None:
        """End every induction that the space does not force, and any caught mood."""
        self._mind.inductions.shake_off(self._own_row)

    @property
    def effects(self) -> list[Effect]:
        """The inductions that are active, or waiting for the player's answer."""
        return self._mind.inductions.effects(self.row)

    @property
    def consent(self) -> Consent:
        return self._mind.inductions.consent(self._own_row)

    @property
    def personality(self) -> Personality:
        return self._mind.personalities[self._own_row]

    def set(self, **inputs: float | None) -> None:
        """Feed the moods' inputs. A standard sense is overruled until it is set to None."""
        self._mind.agent.feed(self._own_row, inputs)

    def send(self, event: str) -> None:
        """Tell the running machines of an event, for their `on:` transitions."""
        row, known = self._own_row, self._mind.store.library.events
        if checks.text("an event's name", event) not in known:
            raise unknown("event", event, known)
        self._mind.agent.send(row, event)

    def explain(self, state: str) -> str:
        """Why a state such as "shy/fidget/glance" is as it is."""
        return self._mind.agent.explain(self._own_row, checks.text("a state's path", state, 10_000))

    def _unknown(self, kind: str, name: str, known: Iterable[str]) -> AltiverseError:
        library = self._mind.store.library
        calls = {
            "play": library.can_play(name),
            "express": name in library.face_names,
            "set_mood": name in library.moods,
        }
        if call := next((call for call, takes_it in calls.items() if takes_it), None):
            return AltiverseError(f'there is no {kind} "{name}"; did you mean {call}("{name}")?')
        return unknown(kind, name, known)

    def _mood(self, mood: str) -> str:
        if checks.text("a mood's name", mood) not in self._mind.store.library.moods:
            raise self._unknown("mood", mood, self._mind.store.library.moods)
        return mood

    # Gestures, face and speech

    def play(
        self,
        gesture: str,
        speed: float = 1,
        weight: float = 1,
        loop: bool = False,
        target: Any = None,
        layer: str | None = None,
        additive: bool = False,
        mirror: bool = False,
        hold: bool = False,
        root_motion: bool = False,
        style: float | None = None,
    ) -> Playing:
        """Play a gesture or a loaded clip. With `loop` or `hold` it goes on until it is stopped.

        With `hold`, a clip that is no cycle stays on its last frame.
        A clip that travels plays on the spot, unless `root_motion` lets it move and turn the avatar.
        `style` runs from 0, as authored, to 1, fully in the mood's manner. None is 1, but spares blows and clips.
        """
        row, library = self._own_row, self._mind.store.library
        if not library.can_play(checks.text("a gesture's name", gesture, 1000)):
            raise self._unknown("gesture", gesture, [*library.gestures, *library.compounds, *library.clips])
        if layer is not None and checks.text("a layer's name", layer) not in library.layers:
            raise unknown("layer", layer, library.layers)
        event = GesturePlayed(
            gesture,
            speed=round(checks.number("speed", speed, 0.01, 100), 2),
            weight=quantise(checks.number("weight", weight, 0, 1)),
            loop=checks.flag("loop", loop),
            hold=checks.flag("hold", hold),
            target=self._mind.tracker.resolve(target),
            layer=layer,
            additive=checks.flag("additive", additive),
            mirror=checks.flag("mirror", mirror),
            root_motion=checks.flag("root_motion", root_motion),
            style=None if style is None else quantise(checks.number("style", style, 0, 1)),
        )
        return self._hand_out(self._mind.play(row, event))

    def express(self, expression: str, weight: float = 1.0, hold: float | None = None) -> Playing:
        """Show an expression, or pull one muscle, for `hold` seconds (None: until it is stopped)."""
        row, known = self._own_row, self._mind.store.library.face_names
        if checks.text("an expression's name", expression) not in known:
            raise self._unknown("expression", expression, known)
        weight = quantise(checks.number("weight", weight, 0, 1))
        return self._hand_out(self._mind.gestures.express(row, expression, weight, checks.seconds("hold", hold)))

    def say(self, text: str | None = "", audio: Any = None, cues: Any = None) -> Playing:
        """Speak a text, a recording with or without its transcript, or timed cues. Never waits."""
        return self._hand_out(self._mind.voice.say(self._own_row, "" if text is None else text, audio, cues))

    @property
    def voice(self) -> Any:
        """What `say` speaks with: a Piper voice's name or path, or a function from text to sound. None only mouths."""
        return self._mind.aloud.voices.get(self.row, (None,))[0]

    @voice.setter
    def voice(self, voice: Any) -> None:
        self._mind.aloud.assign(self._own_row, voice)

    def chat(self, text: str) -> Playing:
        """Say a line, and play the gesture of its first key word."""
        playing = self.say(checks.instance("a line of chat", text, str))
        if gesture := self._mind.store.library.gesture_for(text):
            self.play(gesture)
        return playing

    def stream(self, rate: int = 16000, channels: int = 1, text: str | None = "", play: bool = False) -> LiveSpeech:
        """Speak live: feed the handle that is returned with chunks of PCM. With `play`, all in earshot hear it."""
        voice, text, play = self._mind.voice, "" if text is None else text, checks.flag("play", play)
        return self._hand_out(voice.stream(self._own_row, rate, channels, text, "played" if play else "silent"))

    @property
    def microphone(self) -> Microphone:
        """Voice chat. It is closed until its `open` is called."""
        _, self._microphone = self._own_row, self._microphone or Microphone(self)
        return self._microphone

    @property
    def holds_ground(self) -> bool:
        """Whether talk leaves it standing as it is. `move`, `follow`, a controller and the Mirror all set it."""
        return self.row in self._mind.standing.fixed

    @holds_ground.setter
    def holds_ground(self, holds: bool) -> None:
        self._mind.standing.fix(self._own_row, checks.flag("holds_ground", holds))

    def look_at(self, target: Any) -> None:
        """None hands the gaze back to its moods."""
        self._mind.following.look_at(self._own_row, target)

    def reach(self, hand: str, target: Any, palm: Any = None, fingers: Any = None) -> None:
        """Put the "left" or "right" hand on a target; None ends it. `palm` and `fingers` are directions."""
        palm, fingers = (None if v is None else checks.point("a hand's direction", v) for v in (palm, fingers))
        self._mind.following.reach(self._own_row, self._hand(hand), target, "touch", palm, fingers)

    def point_at(self, target: Any, hand: str = "right") -> None:
        self._mind.following.reach(self._own_row, self._hand(hand), target, "point")

    def aim_at(self, target: Any, hand: str = "right") -> None:
        """Hold the arm straight toward a target, as with a wand."""
        self._mind.following.reach(self._own_row, self._hand(hand), target, "aim")

    @staticmethod
    def _hand(hand: str, hands: tuple[str, ...] = ("left", "right")) -> str:
        if checks.text("a hand", hand) not in hands:
            raise unknown("hand", hand, hands)
        return hand

    # Getting about

    def walk_to(
        self, target: Any, speed: float | None = None, within: float | None = None, heading: float | None = None
    ) -> Playing:
        """Walk round furniture and people until `within` metres of a target, and then face `heading` if given.

        The default speed is 1.4 m/s, as its moods scale it.
        """
        within = None if within is None else checks.number("within", within, 0, checks.EXTENT)
        heading = None if heading is None else checks.number("heading", heading) % 360
        speed = None if speed is None else checks.number("speed", speed, 0.01, FASTEST)
        return self._hand_out(self._mind.following.walk_to(self._own_row, target, speed, within, heading))

    def move(self, velocity: Any, face: float | None = None) -> None:
        """Keep to a velocity, facing that way unless `face` gives a heading."""
        heading = None if face is None else checks.number("face", face)
        velocity = checks.point("velocity", velocity, FASTEST)
        self._mind.standing.fix(self._own_row)
        self._mind.mover.move(self._row, velocity, face=heading)

    def turn_to(self, target: Any) -> Playing:
        return self._hand_out(self._mind.mover.turn_to(self._own_row, self._mind.tracker.require(target)))

    def jump(self, velocity: Any = None, height: float | None = None) -> None:
        """Jump, carrying on as it was going, or at `velocity` until it lands."""
        velocity = None if velocity is None else checks.point("velocity", velocity, FASTEST)
        self._mind.mover.jump(
            self._own_row, None if height is None else checks.number("height", height, 0, 30), velocity
        )

    def hit(self, direction: Any, force: float = 0.5, bone: str = "chest", source: Any = None) -> Playing:
        """Take a blow that travels along `direction`. It flinches, above a `force` of 0.2 staggers, and at 1 falls.

        A blow that names its `source` fails where consent forbids it.
        """
        row, mind = self._own_row, self._mind
        if checks.text("a bone's name", bone) not in BONE:
            raise unknown("bone", bone, BONE)
        way, force = direction_of(checks.point("direction", direction)), checks.number("force", force, 0, 1)
        event = Struck(way, quantise(min(force, 0.995)) if force < 1 else 1.0, bone, mind.tracker.source(source))
        return self._hand_out(
            mind.blows.hit(row, event, event.source and (mind.handle_of(event.source) or event.source))
        )

    def fall(self, direction: Any = None) -> Playing:
        """Fall that way, by default backwards, and lie there until it is told to get up or to move."""
        way = (0.0, -1.0, 0.0) if direction is None else direction_of(checks.point("direction", direction))
        return self._hand_out(self._mind.blows.fall(self._own_row, way))

    def get_up(self) -> Playing:
        """Stand up, from a fall or from any stance."""
        return self._hand_out(self._mind.blows.get_up(self._own_row))

    def teleport(self, point: Any, heading: float | None = None) -> None:
        heading = None if heading is None else checks.number("heading", heading)
        self._mind.mover.teleport(self._own_row, checks.point("the point", point), heading)

    def follow(self, point: Any, heading: float) -> None:
        """Be where a game's own controller has put it. The gait is read from the motion."""
        point, heading = checks.point("the point", point), checks.number("heading", heading)
        self._mind.standing.fix(self._own_row)
        self._mind.controllers.follow(self._row, point, heading)

    @property
    def stance(self) -> str:
        """stand, crouch, kneel, bend, sit, lie or climb."""
        return self._mind.motion.stance(self.row)

    @stance.setter
    def stance(self, stance: str) -> None:
        self._mind.mover.set_stance(self._own_row, checks.text("a stance", stance))

    def set_gait(self, idle: str | None = None, walk: str | None = None, run: str | None = None) -> None:
        """Use loaded clips in place of the procedural gait. With none, go back to it."""
        row, clips = self._own_row, self._mind.store.library.clips
        for name in (idle, walk, run):
            if name is not None and checks.text("a clip's name", name, 1000) not in clips:
                raise unknown("loaded clip", name, clips)
        self._mind.store.events.issue(row, GaitChanged(idle, walk, run))

    # Tasks: each walks, turns, looks and reaches as it needs to, and fails with a `reason` if it cannot

    def pick_up(self, item: Item, hand: str | None = None, instant: bool = False) -> Playing:
        """With `instant` it is in the hand at once, from wherever it lay."""
        hand = None if hand is None else self._hand(hand, ("left", "right", "both"))
        return self._hand_out(self._mind.tasks.pick_up(self._own_row, item, hand, checks.flag("instant", instant)))

    def drop(self, item: Item, at: Any = None) -> Playing:
        """Put it down on the floor ahead, or at a point."""
        return self._hand_out(
            self._mind.tasks.put_down(self._own_row, item, None if at is None else checks.point("at", at))
        )

    def wear(self, item: Item, instant: bool = False) -> Playing:
        """Put it on, in place of whatever is on the same bone."""
        return self._hand_out(self._mind.tasks.wear(self._own_row, item, checks.flag("instant", instant)))

    def take_off(self, item: Item, instant: bool = False) -> Playing:
        """It ends in a hand."""
        return self._hand_out(self._mind.tasks.take_off(self._own_row, item, None, checks.flag("instant", instant)))

    def give(self, item: Item, to: "Avatar") -> Playing:
        return self._hand_out(self._mind.tasks.give(self._own_row, item, to))

    def use(self, item: Item) -> Playing:
        """Drink it, press it or open it, as its kind says."""
        return self._hand_out(self._mind.tasks.use(self._own_row, item))

    def sit(self, item: Item | None = None, height: float = 0.0, instant: bool = False) -> Playing:
        """Sit on an item. With none, sit down here: on the ground, or on the game's own seat of this `height`."""
        height, instant = checks.number("height", height, 0, 10), checks.flag("instant", instant)
        return self._hand_out(self._mind.tasks.sit(self._own_row, item, height, instant))
