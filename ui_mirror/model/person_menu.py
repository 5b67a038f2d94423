"""The menu that a click on someone opens."""

from dataclasses import dataclass

from altiverse import Avatar, World
from altiverse.people.directory import Person


@dataclass(eq=False)
class PersonMenu:
    avatar: Avatar | None  # None for a client that plays none
    person: Person | None  # who plays it, or whose game it is a character of
    pixel: tuple[float, float] | None = None  # where the click was

    def is_open(self, world: World) -> bool:
        """It closes when they go, so that no click meant for them is lost."""
        return self.person in world.people if self.person else self.avatar is not None and not self.avatar.removed


def owner_of(world: World, avatar: Avatar) -> Person | None:
    return world.person(avatar) or next((person for person in world.people if avatar in person.avatars), None)
