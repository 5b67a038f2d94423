"""A field for a name, an address or a search. It is edited as the chat line is."""

from collections.abc import Callable

from ui_mirror.model.chat_line import ChatLine


class TextEntry(ChatLine):
    def __init__(self, done: Callable[[], object] | None = None) -> None:
        """`done` is what Enter does."""
        super().__init__()
        self.done = done

    @property
    def value(self) -> str:
        return self.text.encode(errors="replace").decode().strip()

    @value.setter
    def value(self, text: str) -> None:
        self.select_all()
        self.insert(text)
