"""What avatars and items are called on the network."""

from altiverse.net.protocol.messages import LOCAL

_LONGEST_ALIAS = 88  # characters, so that it fits an id with `_OTHER` in front
_OTHER = "other" + LOCAL


class Names:
    """Ids that a world makes up, and its tickets, get our name in front while they are on the network."""

    def __init__(self, client: str) -> None:
        self._client = client
        self.prefix = client + LOCAL
        self._outward: dict[str, str] = {}
        self._inward: dict[str, str] = {}

    def outward(self, id: str) -> str:
        return self._outward.get(id, self._client + id if id.startswith(LOCAL) else id)

    def inward(self, id: str) -> str:
        if id in self._inward:
            return self._inward[id]
        if id.startswith(self.prefix):
            return id.removeprefix(self._client)
        return "?" + id if id.startswith(LOCAL) else id  # nobody else can mean one of ours by that

    def alias(self, here: str, there: str) -> None:
        self._outward[here], self._inward[there] = there, here

    def set_apart(self, id: str, kind: str) -> str:
        """Another kind of thing has our shared id on the network. Returns the id which that one goes by here.

        Ours goes by its id and kind there, which games with the same pair share. If that is taken too, by our name.
        """
        taken, alias = self.outward(id), f"{id}~{kind.replace(LOCAL, '')}"[:_LONGEST_ALIAS]
        if id in self._outward or alias in self._inward:
            alias = self.prefix + "~" + id
        self.alias(id, alias)
        self.alias(_OTHER + taken, taken)
        return _OTHER + taken
