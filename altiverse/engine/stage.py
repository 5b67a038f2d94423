"""The one Entity that a game adds: it steps a World and draws it."""

import functools
import gc
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from direct.task import Task
from panda3d.core import RenderState
from PIL import Image
from ursina import Audio, Entity, application, camera, mouse

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.engine.attachments import Attachments
from altiverse.engine.capture.offscreen import is_software
from altiverse.engine.capture.portrait import BACKGROUND, Portrait
from altiverse.engine.colliders import Colliders
from altiverse.engine.hitboxes import BodyCollider
from altiverse.engine.input.binding import EntityBinding
from altiverse.engine.lifetime import Persistent, is_gone
from altiverse.engine.light.contact_shadows import ContactShade
from altiverse.engine.light.game_lights import GameLights
from altiverse.engine.light.lighting import Lighting
from altiverse.engine.personal_space import USUAL, fade_intruders
from altiverse.engine.render.avatars import AvatarRenderer, OtherView, Sighting
from altiverse.engine.render.camera_view import CameraView
from altiverse.engine.render.items import ItemRenderer
from altiverse.engine.render.passes import OTHER_CAMERAS
from altiverse.engine.render.picking import first_hit
from altiverse.engine.render.shaders import check_compiled
from altiverse.engine.sound.mixer import Ears, Sound
from altiverse.engine.ui.captions import Captions
from altiverse.engine.ui.icons import Face, Icons
from altiverse.engine.ui.loading_screen import draw_progress
from altiverse.engine.ui.speakers import Speakers
from altiverse.errors import AltiverseError, unknown
from altiverse.events import Point
from altiverse.items.item import Item
from altiverse.startup import loading
from altiverse.world import World
from skeleton.core.humanoid import BONE

_TASK_ORDER = 10  # after Ursina updates its entities, at 0, and before Panda3D draws, at 50
_LOADING_FRAMES = 3  # these take long to draw, in which time a greeting would be over before it was seen
_LONGEST_STEP = 2.0  # seconds: what is longer was loading or a sleeping computer, and not play

loading.screens.append(draw_progress)  # on import, since a game may fill its World before it makes its Stage


def mouse_is_on_ui() -> bool:
    hovered = mouse.hovered_entity
    return hovered is not None and not hovered.is_empty() and bool(camera.ui.is_ancestor_of(hovered))


class _MethodAndFlag(functools.partial[Any]):
    """A method under the name of an attribute that Ursina tests on every Entity: `collider` or `ignore`."""

    flag = False

    def __repr__(self) -> str:
        return repr(self.flag)  # an Entity's repr holds its attributes', and a method's holds its Entity's

    def __bool__(self) -> bool:
        return self.flag


class Stage(Persistent):
    """Steps `world` in each frame, after the game's own entities, and draws its avatars and items.

    `detail` scales the distances at which avatars turn coarse. It is 1, or 0.38 on a software renderer.
    With `colliders`, the game's colliders are the avatars' floors, walls and ceilings.
    """

    _left_garbage = False  # whether one has been closed since the last collection
    _ignoring = False  # Ursina's own `ignore`

    def __init__(
        self,
        world: World | None = None,
        *,
        lighting: Lighting | None = None,
        speech_bubbles: bool = True,
        name_tags: bool = False,
        detail: float | None = None,
        colliders: bool = True,
    ) -> None:
        if application.base is None:
            raise AltiverseError("make the app before the Stage: app = Ursina()")
        if world is not None and not isinstance(world, World):
            raise AltiverseError(f"a Stage takes a World, not {world!r:.80}")
        _check_lighting(lighting)
        colliders = checks.flag("colliders", colliders)
        software = application.base.win is not None and is_software()
        detail = checks.number("detail", detail, 0.01, 1000) if detail is not None else 0.38 if software else 1.0
        super().__init__(ignore_paused=True)
        self.detail = detail
        self.world = World() if world is None else world
        self._usual_lighting = Lighting(shadow_samples=1 if software else 4)
        self._lighting = lighting
        self.speech_bubbles, self.name_tags = speech_bubbles, name_tags
        self._personal_space = USUAL
        self.unnamed: set[Avatar] = set()  # those who show no name tag
        self.cameras: list[Any] = []  # other Panda3D cameras on the scene, so that what they see is drawn too
        self.after_step: list[Callable[[float], None]] = []  # called with dt once avatars have moved: for cameras
        self.on_close: list[Callable[[], None]] = []  # for whatever must end with the Stage
        self.other_views: list[OtherView] = []
        self.portrait_stride = 1  # portraits are drawn once in this many frames
        self.keyboard_owner: object = None  # an interface that is taking text sets this, and controllers keep still
        self.lit = self.attach_new_node("lit")  # all that is under it shares the avatars' light
        self._lights = GameLights(self.lit)
        self.renderer = AvatarRenderer(self.world, self.lit, self.detail, players_view=True)
        self.item_renderer = ItemRenderer(self.world, self.lit, vertex_lit=self.detail < 0.5)
        self._contact = ContactShade(self.renderer)
        self.captions = Captions(self.world, self.renderer, camera.ui)
        self.ignored_keys: set[int] = set()  # of the Entities given to `ignore`, which a camera passes through too
        self._bound: dict[Avatar, EntityBinding] = {}
        self._attachments = Attachments(self.world, self.item_renderer)
        self._colliders = Colliders(self.world.store.level, lambda: self.not_scenery) if colliders else None
        self._portraits: list[Portrait] = []
        self._hovered: tuple[Avatar | Item | None] | None = None  # worked out at most once a frame
        self._frames = 0
        self.sound = Sound(self.world)
        self._speakers = Speakers(lambda: self.heard)
        self._listener: Any = None
        self._icons = Icons(self.world)
        self._lights.follow(self.lighting, lighting is not None, camera)
        self._task = application.base.taskMgr.add(self._frame, "altiverse stage", sort=_TASK_ORDER)

    @property
    def lighting(self) -> Lighting:
        """Assign one to overrule the game's lights, all but its sun. None hands the light back to them."""
        return self._lighting or self._usual_lighting

    @lighting.setter
    def lighting(self, lighting: Lighting | None) -> None:
        _check_lighting(lighting)
        self._lighting = lighting

    @property
    def personal_space(self) -> float:
        """Metres from `world.player` within which other players fade from view. 0 turns it off."""
        return self._personal_space

    @personal_space.setter
    def personal_space(self, metres: float) -> None:
        self._personal_space = checks.number("personal_space", metres, 0, 10)

    @property
    def volume(self) -> float:
        """Of speech and of items' sounds, from 0 to 1."""
        return self.sound.volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self.sound.volume = checks.number("volume", volume, 0, 1)

    @property
    def voice_volume(self) -> float:
        """Of the voices that come from other games, from 0 to 1. `volume` applies too."""
        return self.sound.voice_volume

    @voice_volume.setter
    def voice_volume(self, volume: float) -> None:
        self.sound.voice_volume = checks.number("voice_volume", volume, 0, 1)

    @property
    def listener(self) -> Any:
        """The avatar or Entity from which the distance of a sound counts. With None it is the camera."""
        gone = self._listener.removed if isinstance(self._listener, Avatar) else self._listener is None
        return None if gone or (isinstance(self._listener, Entity) and is_gone(self._listener)) else self._listener

    @listener.setter
    def listener(self, listener: Any) -> None:
        if isinstance(listener, Avatar):
            self.check(listener)
        elif not isinstance(listener, Entity | None):
            raise AltiverseError(f"a listener is an avatar, an Entity or None, not {listener!r:.80}")
        self._listener = listener

    @property
    def heard(self) -> dict[Avatar, float]:
        """Whose voices are in earshot now, and how loud each is at its mouth, from 0 to 1."""
        return self.sound.heard

    @property
    def speakers(self) -> dict[Avatar, float]:
        """`heard`, made steady for an interface: it holds each through the pauses between words."""
        return self._speakers.levels()

    def bind(self, avatar: Avatar, entity: Any, offset: Point = (0, 0, 0)) -> None:
        """Have `avatar` stand where `entity` is and face its way. `offset` is in metres, and turns with it.

        Its walks, tasks and teleports take the Entity along, until that moves by itself.
        """
        self.check(avatar)
        if not isinstance(entity, Entity) or entity.is_empty():
            raise AltiverseError("an avatar can be bound only to an Entity that has not been destroyed")
        self._bound[avatar] = EntityBinding(self.world, avatar, entity, checks.point("offset", offset))
        self._attachments.spare(avatar, entity)

    def unbind(self, avatar: Avatar) -> None:
        """The avatar stops where it is. This happens by itself when its Entity is destroyed."""
        self._attachments.spare(avatar, None)
        if self._bound.pop(avatar, None) and self._has(avatar) and not avatar.remote:
            self.world.mind.controllers.forget(avatar.row)
            self.world.mind.mover.stop(avatar.row, "the avatar was unbound from its Entity")

    def entity_of(self, avatar: object) -> Any:
        """The Entity that an avatar is bound to, or None."""
        return self._bound[avatar].entity if isinstance(avatar, Avatar) and avatar in self._bound else None

    @property
    def not_scenery(self) -> list[Any]:
        """The Entities that are part of an avatar. No collider on or under one is a wall or a floor."""
        entities = (*(binding.entity for binding in self._bound.values()), *self._attachments.carried)
        return [entity for entity in entities if not entity.is_empty()]

    @property
    def ignore(self) -> Callable[[Any], None]:
        """`stage.ignore(entity)` lets avatars pass through its collider, and through those of its children."""
        method = _MethodAndFlag(self._ignore_entity)
        method.flag = self._ignoring
        return method

    @ignore.setter
    def ignore(self, ignoring: bool) -> None:
        self._ignoring = bool(ignoring)

    def _ignore_entity(self, entity: Any) -> None:
        if not isinstance(entity, Entity) or entity.is_empty():
            raise AltiverseError(f"only an Entity that has not been destroyed can be ignored, not {entity!r:.80}")
        self.ignored_keys.add(entity.get_key())
        if self._colliders:
            self._colliders.ignore(entity)

    def socket(self, avatar: Avatar | Item, bone: str | None = None) -> Any:
        """An Entity to parent things to, which follows an avatar's bone or, given an item, that item's base.

        In the T-pose, a bone's axes are the avatar's.
        """
        if isinstance(avatar, Item):
            if bone is not None:
                raise AltiverseError("an item has no bones: its socket is stage.socket(item)")
            self.check(avatar, Item)
            return self._attachments.socket((avatar, None))
        self.check(avatar)
        if bone is None:
            raise AltiverseError('name the bone that the socket is to follow: stage.socket(avatar, "rightHand")')
        if not isinstance(bone, str) or bone not in BONE:
            raise unknown("bone", bone, BONE)
        return self._attachments.socket((avatar, BONE[bone]))

    @property
    def collider(self) -> Callable[[Avatar], BodyCollider]:
        """`stage.collider(avatar)` is an Entity by which Ursina's rays, colliders and mouse meet the posed body."""
        return _MethodAndFlag(self._body_collider)

    @collider.setter
    def collider(self, collider: None) -> None:
        if collider is not None:
            raise AltiverseError("a Stage has no collider of its own; stage.collider(avatar) gives an avatar one")

    def _body_collider(self, avatar: Avatar) -> BodyCollider:
        self.check(avatar)
        body = self._attachments.collider(avatar)
        body.spare(self.entity_of(avatar))
        return body

    def portrait(
        self,
        avatar: Avatar,
        size: tuple[int, int] = (256, 256),
        framing: str = "face",
        mirrored: bool = False,
        background: tuple[float, ...] = BACKGROUND,
    ) -> Portrait:
        """A live, well-lit texture of this avatar alone. `framing` is face, upper or body."""
        self.check(avatar)
        portrait = Portrait(self.world, avatar, _pixels(size), framing, mirrored, background)
        portrait.draw(0.0, self._attachments.held_by(avatar))
        self._portraits.append(portrait)
        return portrait

    def still(
        self,
        avatar: Avatar,
        face: Face = None,
        size: tuple[int, int] = (96, 96),
        framing: str = "face",
        background: tuple[float, ...] = (0, 0, 0, 0),
        zoom: float = 1.0,
    ) -> Image.Image:
        """A picture of the avatar's double making a `face`: an expression's name, or weights by name."""
        self.check(avatar)
        return self._icons.draw(avatar, face, _pixels(size), framing, background, zoom)

    @property
    def hovered(self) -> Avatar | Item | None:
        """The avatar or item under the mouse, unless the interface or one of the game's colliders is in the way."""
        if sys._getframe(1).f_globals.get("__name__") == "ursina.mouse":
            return None  # it asks every Entity in every frame, only to clear the answer
        if self._hovered is None:
            self._hovered = (self._under_mouse(),)
        return self._hovered[0]

    @hovered.setter
    def hovered(self, _: object) -> None:
        """Ursina clears this attribute on every Entity that the mouse is not over."""

    def _under_mouse(self) -> Avatar | Item | None:
        if application.window_type != "onscreen" or mouse.is_outside or mouse_is_on_ui():
            return None
        start, direction = self._sight().ray(mouse.x * 2 / camera.aspect_ratio, mouse.y * 2)
        distance, thing = first_hit(self.renderer, self.item_renderer, start, direction)
        blocker = None if isinstance(mouse.hovered_entity, BodyCollider) else mouse.hovered_entity
        if blocker is not None and blocker is not self.entity_of(thing) and (point := mouse.world_point) is not None:
            return thing if distance <= math.dist(point, start) else None
        return thing

    def pick(self, x: float, y: float) -> Avatar | Item | None:
        """The avatar or item at a point of the window, given as `mouse.position` gives it."""
        return first_hit(self.renderer, self.item_renderer, *self._sight().ray(x * 2 / camera.aspect_ratio, y * 2))[1]

    def _close(self) -> None:
        """Its controllers, Mirrors, sockets and portraits end too. The World stays open."""
        self._task.remove()
        del self._task  # it holds the Stage, in a cycle that Python cannot see
        while self.on_close:
            self.on_close.pop()()
        for avatar in list(self._bound):
            self.unbind(avatar)
        self.sound.close()
        if self._colliders:
            self._colliders.close()
        self._attachments.close()
        for portrait in self._portraits:
            portrait.close()
        for node in (self.lit, self.captions.node):
            node.detach_node()
        Stage._left_garbage = True

    def _frame(self, _task: Any) -> int:
        if self.is_empty():  # destroyed, with an `on_destroy` of the game's own
            self.close()
            return int(Task.done)
        self.captions.node.show() if self.enabled else self.captions.node.hide()
        if not self.enabled or self._ignoring:
            self.sound.stop()
            return int(Task.cont)
        clock: Any = time  # Ursina keeps its frame time on this module
        # A paused world still takes steps of no length, which keep its connection alive.
        dt = 0.0 if application.paused else min(max(float(clock.dt), 0.0), _LONGEST_STEP)
        self._frames += 1
        if Stage._left_garbage and self._frames == _LOADING_FRAMES and gc.isenabled():
            Stage._left_garbage = False
            gc.collect()  # a World is large and full of cycles, and Python would let a dozen pile up
            RenderState.clear_cache()  # which has cycles of its own, and textures in them
        if self._frames <= _LOADING_FRAMES and application.calculate_dt:
            dt = min(dt, 1 / 30)
        self._hovered = None
        self.world.roster.warm_up()  # before the colliders, which call kernels
        self._follow_entities()
        if self._colliders:
            self._colliders.update()
        self.sound.set_pace(0.0 if application.paused else float(application.time_scale))
        self.world.step(dt)
        if self.closed:  # by one of the game's handlers
            return int(Task.done)
        for binding in self._bound.values():
            binding.after_step()
        if self.sound.is_needed:
            self.sound.update(self._ears(), _game_volume())
        fade_intruders(self.world, self._personal_space, dt)
        self.item_renderer.draw()
        self._attachments.update()
        for follower in list(self.after_step):
            follower(dt)
        if application.base.win is not None and not self.closed:
            self._draw(min(float(clock.dt_unscaled or clock.dt), _LONGEST_STEP))
        return int(Task.cont)

    def _draw(self, dt: float) -> None:
        check_compiled()
        window = tuple(max(1, pixels) for pixels in application.base.win.size)
        sight = self._sight()
        application.base.cam.node().camera_mask &= ~OTHER_CAMERAS
        shadow = self._lights.follow(self.lighting, self._lighting is not None, camera)
        others = [
            CameraView(other, window[1]) for other in self.cameras if not other.is_empty() and other.node().active
        ]
        sighting, views = self.renderer.look([sight, *others], shadow), [view.look(sight) for view in self.other_views]
        self._pace([sighting, *filter(None, views)])
        self.renderer.draw(sighting, sight.eye)
        self._contact.draw()
        for view in self.other_views:
            view.draw()
        speakers = self.speakers if self.name_tags else {}
        self.captions.draw(sight, (window[0], window[1]), self.speech_bubbles, self.name_tags, self.unnamed, speakers)
        for portrait in self._portraits:
            if not self._has(portrait.avatar):
                portrait.close()
            elif portrait.active:
                portrait.draw(dt, self._attachments.held_by(portrait.avatar), self.portrait_stride)
        self._portraits = [portrait for portrait in self._portraits if not portrait.closed]

    def _pace(self, sightings: list[Sighting]) -> None:
        """Say how often each avatar must be posed, before any is drawn."""
        watched = {*self._bound, *self._attachments.avatars, *(shown.avatar for shown in self._portraits)}
        rows = np.array([avatar.row for avatar in watched if not avatar.removed], np.int32)
        if self.world.body.update_lod.pace(
            np.concatenate([rows, *(each.about for each in sightings)]),
            np.concatenate([np.ones_like(rows), *(each.periods for each in sightings)]),
        ):
            self.item_renderer.draw()  # what they hold was placed by their old poses
            self._attachments.update()

    def _follow_entities(self) -> None:
        for avatar, binding in list(self._bound.items()):
            if is_gone(binding.entity) or not self._has(avatar) or avatar.remote:
                self.unbind(avatar)
            elif not application.paused:
                binding.before_step()

    def _ears(self) -> Ears:
        listener, frame = self.listener, camera.get_net_transform().get_mat()
        right, up, ahead, place = (frame.get_row3(axis) for axis in range(4))
        if listener is not None:
            place = listener.bone_position("head") if isinstance(listener, Avatar) else listener.world_position
        return Ears(tuple(place), tuple(right.normalized()), tuple(up.normalized()), tuple(ahead.normalized()))

    def _sight(self) -> CameraView:
        return CameraView(application.base.cam, application.base.win.size[1])

    def _has(self, avatar: Avatar) -> bool:
        return isinstance(avatar, Avatar) and self.world.roster.handles.get(avatar.id) is avatar

    def check(self, thing: Any, kind: type[Avatar | Item] = Avatar) -> None:
        """Refuse what is not in this Stage's world."""
        if self.closed:
            raise AltiverseError("this Stage has been closed or destroyed")
        if not isinstance(thing, kind) or self.world.roster.handles.get(thing.id) is not thing:
            raise AltiverseError(f"{thing!r:.80} is not an {kind.__name__.lower()} in this Stage's world")


def _game_volume() -> float:
    """What an Ursina `Audio` is played at."""
    managers = application.base.sfxManagerList
    if not managers or not managers[0].is_valid():
        return float(Audio.volume_multiplier)
    return float(Audio.volume_multiplier * managers[0].get_volume() * managers[0].get_active())


def _check_lighting(lighting: object) -> None:
    if not isinstance(lighting, Lighting | None):
        raise AltiverseError(f"lighting must be a Lighting or None, not {lighting!r:.80}")


def _pixels(size: Any) -> tuple[int, int]:
    width, height = (size, size) if isinstance(size, int) else size
    return round(checks.number("width", width, 1, 2048)), round(checks.number("height", height, 1, 2048))
