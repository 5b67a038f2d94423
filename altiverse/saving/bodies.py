"""The sections for what can be seen: looks, stances, doors, and what is in whose hand."""

from typing import Annotated, Literal, cast

import msgspec
from msgspec import Meta, Struct

from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, unknown
from altiverse.events import GaitChanged, GesturePlayed
from altiverse.items.item import Item
from altiverse.library.schema.items import Bone
from altiverse.saving.section import Coordinate, Name, SavedIds, Section, Share
from skeleton.gait.stances import STANCES

Hand = Literal["left", "right", "both"]


class SavedLook(Struct):
    look: dict[str, float | str] = {}
    visible: bool = True
    alpha: Share = 1.0
    tint: Annotated[tuple[Share, ...], Meta(min_length=3, max_length=4)] = (1.0, 1.0, 1.0)


class LookSection(Section[Avatar, SavedLook]):
    name, owner, schema = "looks", Avatar, SavedLook

    def capture(self, thing: Avatar, ids: SavedIds) -> SavedLook:
        return SavedLook(msgspec.structs.asdict(thing.look), thing.visible, thing.alpha, thing.tint)

    def check(self, record: SavedLook) -> None:
        self._library.look(record.look)

    def restore(self, thing: Avatar, record: SavedLook, ids: SavedIds) -> None:
        if thing.look != (look := self._library.look(record.look)):
            thing.look = look
        thing.visible, thing.alpha, thing.tint = record.visible, record.alpha, record.tint


class HeldClip(Struct):
    """One that stays on its last frame, as a death does."""

    clip: Name
    weight: Share = 1.0
    layer: Name | None = None
    additive: bool = False
    mirror: bool = False
    root_motion: bool = False


class SavedStance(Struct):
    stance: Name = "stand"
    height: Annotated[float, Meta(ge=0, le=10)] = 0.0  # of the seat. Which seat that is follows from the position
    rope: tuple[Coordinate, Coordinate] | None = None  # the heights of the floor and of a climber
    gait: tuple[Name | None, Name | None, Name | None] = (None, None, None)
    held: Annotated[list[HeldClip], Meta(max_length=16)] = []


class StanceSection(Section[Avatar, SavedStance]):
    name, owner, schema = "stances", Avatar, SavedStance

    def capture(self, thing: Avatar, ids: SavedIds) -> SavedStance:
        mind, row, library = self._mind, thing.row, self._library
        held = [
            HeldClip(event.gesture, event.weight, event.layer, event.additive, event.mirror, event.root_motion)
            for event in (active.event for active in mind.gestures.under_way(row))
            if event.hold and event.gesture not in library.compounds
            if not library.baker.timing(event.gesture).repeats(event)
        ]
        rope = (mind.mover.floor_height(row), thing.position.y) if thing.stance == "climb" else None
        return SavedStance(thing.stance, mind.motion.seat_height(row), rope, self._gait(row), held)

    def check(self, record: SavedStance) -> None:
        if record.stance not in STANCES:
            raise unknown("stance", record.stance, STANCES)
        lacking = [clip for clip in record.gait if clip is not None and clip not in self._library.clips]
        lacking += [
            held.clip
            for held in record.held
            if not (held.clip in self._library.gestures or held.clip in self._library.clips)
        ]
        if lacking:
            raise AltiverseError(f'the clip "{lacking[0]:.80}" is not loaded. Call world.load_clips first')

    def restore(self, thing: Avatar, record: SavedStance, ids: SavedIds) -> None:
        mind, row, (x, _, z) = self._mind, thing.row, thing.position
        if record.rope:
            thing.teleport((x, record.rope[0], z))
        mind.mover.set_stance(row, record.stance, record.height, instant=True)
        if record.rope:
            thing.teleport((x, record.rope[1], z))
        mind.seats.give_way(row)
        if self._gait(row) != record.gait:
            thing.set_gait(*record.gait)
        for held in record.held:
            timing, options = self._library.baker.timing(held.clip), msgspec.structs.asdict(held)
            over = round(timing.duration + 1.0, 3)  # its fade and its ride too
            mind.play(row, GesturePlayed(options.pop("clip"), hold=True, age=over, **options))

    def _gait(self, row: int) -> tuple[str | None, str | None, str | None]:
        gait = self._roster.ledger.rows[row].get("gait")
        return (gait.idle, gait.walk, gait.run) if isinstance(gait, GaitChanged) else (None, None, None)


class SavedHandling(Struct):
    open: bool = False
    giver: Name | None = None
    state: dict[Name, float] = {}  # what is not as it began


class HandlingSection(Section[Item, SavedHandling]):
    name, owner, schema = "handling", Item, SavedHandling

    def capture(self, thing: Item, ids: SavedIds) -> SavedHandling:
        giver = thing.giver.id if thing.giver and not thing.giver.removed else None
        return SavedHandling(thing.open, giver, dict(thing._changed))

    def restore(self, thing: Item, record: SavedHandling, ids: SavedIds) -> None:
        if thing.definition.swing:
            thing.open = record.open
        states = self._mind.placement.states
        states.change(thing, {name: each.initial for name, each in states.logic(thing).state.items()} | record.state)
        thing._update(giver=giver if isinstance(giver := ids.find(record.giver), Avatar) else None)


class SavedGrip(Struct):
    item: Name
    gift: bool = False  # it was given, and so has the item's `give` triggers repeat


class HandSection(Section[Avatar, dict[Hand, SavedGrip]]):
    name, owner, schema = "hands", Avatar, dict[Hand, SavedGrip]

    def capture(self, thing: Avatar, ids: SavedIds) -> dict[Hand, SavedGrip]:
        was_given = self._mind.triggers.was_given
        return {cast(Hand, item.hand): SavedGrip(item.id, was_given(item)) for item in thing.holding}

    def restore(self, thing: Avatar, record: dict[Hand, SavedGrip], ids: SavedIds) -> None:
        for hand, grip in record.items():
            if isinstance(item := ids.find(grip.item), Item) and item.holder is None:
                if grip.gift:
                    self._mind.triggers.expect_gift(item)
                self._mind.placement.take(thing.row, item, hand)
            else:
                self._roster.store.warn_once(f"what {thing.name} held is gone, or another player has it")


class WearingSection(Section[Avatar, dict[Bone, Name]]):
    name, owner, schema = "wearing", Avatar, dict[Bone, Name]

    def capture(self, thing: Avatar, ids: SavedIds) -> dict[Bone, Name]:
        return {str(item._bone): item.id for item in thing.wearing}

    def restore(self, thing: Avatar, record: dict[Bone, Name], ids: SavedIds) -> None:
        for bone, id in record.items():
            if isinstance(item := ids.find(id), Item) and item.holder is None:
                self._mind.placement.take(thing.row, item, bone)
            else:
                self._roster.store.warn_once(f"what {thing.name} wore is gone, or another player has it")
