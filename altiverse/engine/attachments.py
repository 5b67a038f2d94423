"""The Entities that follow avatars and items: sockets, and bodies' colliders."""

from typing import Any

from panda3d.core import Mat4
from ursina import Entity, scene

from altiverse.avatar import Avatar
from altiverse.engine.hitboxes import BodyCollider
from altiverse.engine.lifetime import release
from altiverse.engine.render.bone_frames import bone_frame
from altiverse.engine.render.items import ItemRenderer
from altiverse.engine.render.passes import OTHER_CAMERAS
from altiverse.items.item import Item
from altiverse.world import World
from skeleton.core.humanoid import BONES, HAND, JAW, NECK


class Attachments:
    def __init__(self, world: World, items: ItemRenderer) -> None:
        self._world, self._items = world, items
        self._sockets: dict[tuple[Avatar | Item, int | None], Any] = {}  # an item has no bone
        self._bodies: dict[Avatar, BodyCollider] = {}
        self._hidden: dict[object, tuple[bool, bool]] = {}  # by socket's key: from everyone, and from the player

    @property
    def avatars(self) -> set[Avatar]:
        """Those whose pose something here follows."""
        return {*self._bodies, *(wearer for thing, _ in self._sockets if (wearer := _wearer(thing)))}

    @property
    def carried(self) -> list[Any]:
        """The Entities that go about with an avatar."""
        return [*self._bodies.values(), *(socket for (thing, _), socket in self._sockets.items() if _wearer(thing))]

    def socket(self, key: tuple[Avatar | Item, int | None]) -> Any:
        if key not in self._sockets or self._sockets[key].is_empty():
            name = key[0].name if key[1] is None else BONES[key[1]]
            self._sockets[key] = Entity(name=name, add_to_scene_entities=False)  # and so `scene.clear()` leaves it
            self._hidden.pop(key, None)
            self._place(*key)
        return self._sockets[key]

    def collider(self, avatar: Avatar) -> BodyCollider:
        if avatar not in self._bodies or self._bodies[avatar].closed:
            self._bodies[avatar] = BodyCollider(self._world, avatar)
        return self._bodies[avatar]

    def spare(self, avatar: Avatar, entity: Any) -> None:
        """Say which Entity carries the avatar, if any, so that it does not run into the avatar's body."""
        if avatar in self._bodies and not self._bodies[avatar].closed:
            self._bodies[avatar].spare(entity)

    def held_by(self, avatar: Avatar) -> list[Any]:
        """The sockets of its hands, and of the items that it holds or wears."""
        borne = *avatar.holding, *avatar.wearing
        keys: list[Any] = [*((avatar, hand) for hand in HAND), *((item, None) for item in borne)]
        return [self._sockets[key] for key in keys if key in self._sockets and not self._sockets[key].is_empty()]

    def update(self) -> None:
        for key, socket in list(self._sockets.items()):
            if socket.is_empty() or key[0].removed:
                self._hidden.pop(key, None)
                _retire(self._sockets.pop(key))
            elif key[1] is not None or key[0].row in self._items.moved:
                self._place(*key)
        for avatar, body in list(self._bodies.items()):
            if body.closed or avatar.removed:
                self._bodies.pop(avatar).close()
            else:
                body.pose()

    def close(self) -> None:
        while self._sockets:
            _retire(self._sockets.popitem()[1])
        while self._bodies:
            self._bodies.popitem()[1].close()

    def _place(self, thing: Any, bone: int | None) -> None:
        socket, wearer = self._sockets[thing, bone], _wearer(thing)
        frame = self._items.frame_of(thing) if bone is None else bone_frame(self._world, thing.row, bone)
        socket.set_mat(scene, Mat4(*frame.ravel()))
        unseen = wearer is not None and self._world.store.display.arrays.colour[wearer.row, 3] == 0
        hidden = bool(unseen), bone is not None and NECK <= bone <= JAW and thing.first_person
        # Only a change is passed on, so that the game may hide a socket too.
        if self._hidden.get((thing, bone), (False, False)) != hidden:
            self._hidden[thing, bone] = hidden
            socket.hide() if hidden[0] else socket.show()
            socket.hide(~OTHER_CAMERAS) if hidden[1] else socket.show(~OTHER_CAMERAS)


def _wearer(thing: Avatar | Item) -> Avatar | None:
    wearer = thing if isinstance(thing, Avatar) else thing.holder
    return None if wearer is None or wearer.removed else wearer


def _retire(socket: Any) -> None:
    if not socket.is_empty():
        socket.enabled = False
    release(socket)
