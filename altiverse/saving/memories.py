"""The section for an avatar's memory and temperament."""

from typing import Annotated

from msgspec import Meta, Struct

from altiverse.avatar import Avatar
from altiverse.errors import unknown
from altiverse.library.schema.memory import LARGEST_MEMORY
from altiverse.mind_events import MOST_MEMORIES
from altiverse.roster import LOCAL_PREFIX
from altiverse.saving.section import Name, SavedIds, Section


class SavedVariable(Struct):
    variable: Name
    value: Annotated[float, Meta(ge=-LARGEST_MEMORY, le=LARGEST_MEMORY)]
    person: Annotated[str, Meta(max_length=96)] | None = None


class SavedMemory(Struct):
    variables: Annotated[list[SavedVariable], Meta(max_length=MOST_MEMORIES)] = []
    temperament: Name | None = None


class MemorySection(Section[Avatar, SavedMemory]):
    name, owner, schema = "memories", Avatar, SavedMemory

    def capture(self, thing: Avatar, ids: SavedIds) -> SavedMemory:
        row, memory = thing.row, self._mind.memory
        kept = [SavedVariable(e.variable, memory.value(row, e.variable, e.target), e.target) for e in memory.kept(row)]
        return SavedMemory(kept, thing.temperament if thing.temperament in self._library.temperaments else None)

    def check(self, record: SavedMemory) -> None:
        for each in record.variables:
            if each.variable not in self._library.memories:
                raise unknown("variable", each.variable, self._library.memories)
        if record.temperament is not None:
            self._library.check_temperament(record.temperament)

    def restore(self, thing: Avatar, record: SavedMemory, ids: SavedIds) -> None:
        memory = self._mind.memory
        memory.clear(thing.row)
        self._mind.notices.waiting.pop(thing.row, None)
        for each in record.variables:
            # An id that a world made up may be someone else's now. Any other still means whom it did.
            is_made_up = each.person is not None and each.person.startswith(LOCAL_PREFIX)
            person = ids.target(each.person) or (None if is_made_up else each.person)
            if (person is not None) == self._library.memories[each.variable].per_person:
                memory.set(thing.row, each.variable, each.value, person)
        thing.temperament = record.temperament if thing.autonomous else None
