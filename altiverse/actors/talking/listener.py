"""What talking actors share: hearing others, and doing one thing at a time."""

from altiverse import checks
from altiverse.actors.routine import TICK, Routine, Steps
from altiverse.actors.scenery import check_avatar, distance
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, log
from altiverse.events import Spoke
from altiverse.handles.guarded import Guarded
from altiverse.voices import installed_voice
from altiverse.world import World

_STALE = 3.0  # seconds: a late joiner is sent speech that began before it came


class Listener(Guarded, fixed="world avatar doing", checked={"earshot": checks.span}):
    """It runs until `stop` or until its avatar is removed, and keeps still while its avatar is another client's."""

    def __init__(self, world: World, avatar: Avatar, earshot: float, aloud: bool) -> None:
        self.world, self.avatar, self.earshot = world, check_avatar(world, avatar), earshot
        if checks.flag("aloud", aloud) and not avatar.remote and avatar.voice is None:
            try:
                avatar.voice = installed_voice("en")
            except AltiverseError as error:
                log.warning("%s speaks with no voice: %s", avatar.name, error)
        self.doing: Routine | None = None
        self._ticking = world.every(TICK, self._tick)
        world.on(Spoke, self._overhear)

    def stop(self) -> None:
        self._ticking.stop()
        self.world.off(Spoke, self._overhear)
        self.begin(None)

    def hear(self, speaker: Avatar, text: str) -> None:
        raise NotImplementedError

    def idle(self) -> None:
        """Called at each tick with nothing under way."""

    def begin(self, steps: Steps | None) -> None:
        if self.doing is not None:
            self.doing.stop()
        self._update(doing=None if steps is None else Routine(self.world, type(self).__name__, steps))

    def _overhear(self, event: Spoke) -> None:
        me, speaker = self.avatar, event.avatar
        if me.removed or me.remote or speaker is me or speaker.removed or self.world.time - event.time > _STALE:
            return
        if event.text.strip() and distance(me, speaker) <= self.earshot:
            self.hear(speaker, event.text)

    def _tick(self) -> None:
        if self.avatar.removed:
            self.stop()
        elif self.avatar.remote:
            self.begin(None)
        elif self.doing is None or self.doing.done:
            self._update(doing=None)
            self.idle()
        else:
            self.doing.advance()
