"""What the Esc menu does: it sets the player's name, model and server, and the settings, and keeps them."""

import contextlib
import unicodedata
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from altiverse import AltiverseError, Avatar
from altiverse.engine.stage import Stage
from altiverse.net.client.socket import check_url
from altiverse.net.protocol.messages import DEFAULT_PORT
from ui_mirror.model.preferences import Preferences
from ui_mirror.model.profile import Profile
from ui_mirror.model.text_entry import TextEntry

PARTS = ("name", "model", "server")
SETTINGS = ("volume", "name_tags", "speech_bubbles")  # of the Stage, and of the profile


def address_of(typed: str) -> str:
    """People leave out the ws://, and then the port too."""
    if typed and "://" not in typed:
        host, slash, space = typed.partition("/")
        port = "" if ":" in host.rpartition("]")[2] else f":{DEFAULT_PORT}"
        typed = f"ws://{host}{port}{slash}{space}"
    return check_url(typed)


def _relay_of(url: str) -> str:
    return "://".join(urlsplit(url)[:2])


class GameMenu:
    def __init__(self, stage: Stage, me: Avatar, profile: Profile, preferences: Preferences) -> None:
        self._stage, self._world, self._me = stage, stage.world, me
        self._profile, self._preferences = profile, preferences
        self.name, self.model = TextEntry(self.rename), TextEntry(self.wear)
        self.server, self.token = TextEntry(self.join), TextEntry(self.join)
        self.problems: dict[str, str] = {}  # by part: why the last try did not work
        self.asks_name = False
        self._is_guest = False

    def restore(self, parts: Collection[str]) -> None:
        """Put back what the player chose last time. What fails is in `problems`, and stays in the profile."""
        profile, connection = self._profile, self._world.connection
        for setting in SETTINGS:
            if (value := getattr(profile, setting)) is not None:
                setattr(self._stage, setting, value)
        if profile.show_models is not None:
            self.show_models(profile.show_models)
        self.name.value = profile.name or "" if "name" in parts else self._me.name
        self.asks_name = "name" in parts and profile.name is None
        self._is_guest = "name" in parts and not profile.name
        if "name" in parts and profile.name:
            self.rename()
        if "model" in parts and profile.model:
            self.model.value = profile.model
            self.wear()
        self.server.value = connection.url if connection else profile.server
        if "server" in parts and profile.server and not connection:
            self.join()
        elif connection:
            self._name_a_guest()

    def rename(self) -> None:
        with self._trying("name"):
            name = self.name.value
            if not any(unicodedata.category(character)[0] in "LNPS" for character in name):
                raise AltiverseError("type a name first")
            self._world.rename(self._me, name)
            self._profile.name, self.asks_name, self._is_guest = name, False, False

    def stop_asking(self) -> None:
        self._profile.name, self.asks_name = "", False
        self.problems.pop("name", None)

    def wear(self) -> None:
        """The model whose file is named, or with none the built-in one."""
        with self._trying("model"):
            typed = self.model.value.strip("\"'")  # as a file manager copies a path
            try:
                path = Path(typed).expanduser().absolute() if typed else None
            except RuntimeError:
                raise AltiverseError(f"{typed}: there is no such home folder") from None
            self._world.set_model(self._me, path)
            self._preferences.put_look_on()
            self._profile.model = self.model.value = str(path or "")

    def wear_built_in(self) -> None:
        self.model.value = ""
        self.wear()

    @property
    def is_there(self) -> bool:
        """Whether the address in the field is the one that the game is at, or on its way to."""
        connection = self._world.connection
        return connection is not None and connection.status != "failed" and connection.url == self.server.value

    def join(self) -> None:
        with self._trying("server"):
            url = address_of(self.server.value)
            token, connection = self.token.value or self._profile.tokens.get(_relay_of(url)), self._world.connection
            if not (connection and connection.connected and connection.url == url):
                self._name_a_guest()
                self._world.connect(url, token)
                self._profile.tokens = self._profile.tokens | ({_relay_of(url): token} if token else {})
            self._profile.server = self.server.value = url
            self.token.value = ""  # or it would go to the next address too

    @property
    def has_token(self) -> bool:
        """Whether one is kept for the address in the field."""
        return any(f"{self.server.value}/".startswith(f"{relay}/") for relay in self._profile.tokens)

    def leave(self) -> None:
        if connection := self._world.connection:
            connection.close()
        self._profile.server = ""

    def show_models(self, show: bool) -> None:
        self._world.sharing.show_models = self._profile.show_models = show

    def _name_a_guest(self) -> None:
        """The same at each launch, since it goes by the player's key."""
        if self._is_guest:
            with self._trying("name"):
                self._world.rename(self._me, f"Guest {100 + zlib.crc32(self._world.identity.key.encode()) % 900}")

    @contextlib.contextmanager
    def _trying(self, part: str) -> Iterator[None]:
        self.problems.pop(part, None)
        try:
            yield
        except AltiverseError as error:
            self.problems[part] = str(error)
