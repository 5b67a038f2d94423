"""The chat line's text, caret and selection."""

import contextlib
import re
import unicodedata
from collections.abc import Callable

from altiverse.errors import AltiverseError

LONGEST = 1000  # characters
_REMEMBERED = 50  # lines


def read_clipboard() -> str:
    import pyperclip

    with contextlib.suppress(pyperclip.PyperclipException, UnicodeError, OSError):
        return str(pyperclip.paste())
    try:  # on Linux pyperclip needs a helper program, and Tk does not
        import tkinter
    except ImportError:
        raise AltiverseError("The clipboard cannot be read: install xclip, or wl-clipboard on Wayland.") from None
    with contextlib.suppress(tkinter.TclError):
        root = tkinter.Tk()
        root.withdraw()
        try:
            return root.clipboard_get()
        finally:
            root.destroy()
    return ""


def write_clipboard(text: str) -> None:
    import pyperclip

    try:
        pyperclip.copy(text.encode(errors="replace").decode())
    except (pyperclip.PyperclipException, OSError):  # Tk is no help here, since what it copies goes when it closes
        raise AltiverseError("Nothing can be copied: install xclip, or wl-clipboard on Wayland.") from None


class ChatLine:
    def __init__(self) -> None:
        self.text = ""
        self.unfinished = ""  # what an input method is still composing at the caret
        self.active = False  # whether it has the keyboard
        self.caret = self._anchor = self._first = 0
        self._sent: list[str] = []
        self._recalled = 0

    @property
    def _selection(self) -> tuple[int, int]:
        return min(self.caret, self._anchor), max(self.caret, self._anchor)

    @property
    def selected(self) -> str:
        return self.text[slice(*self._selection)]

    def insert(self, text: str) -> None:
        """Replace the selection with as much as there is room for."""
        (start, end), self.unfinished = self._selection, ""
        text = re.sub(r"[\r\n\t]+", " ", text[: 2 * LONGEST])
        text = "".join(character for character in text if unicodedata.category(character) != "Cc")
        head = self.text[:start] + text[: LONGEST - len(self.text) + end - start]
        # Windows types an emoji as two halves.
        head = head.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        self.text, self.caret, self._anchor = head + self.text[end:], len(head), len(head)

    def select_all(self) -> None:
        self._anchor, self.caret = 0, len(self.text)

    def edit(self, key: str, shift: bool = False, control: bool = False) -> None:
        before, after = self.text[: self.caret], self.text[self.caret :]
        left = len(re.sub(r"\S+\s*$|\s+$", "", before)) if control else max(self.caret - 1, 0)
        right = len(self.text) - len(re.sub(r"^\S*\s*", "", after) if control else after[1:])
        if key in ("backspace", "delete"):
            if self._anchor == self.caret:
                self._anchor = left if key == "backspace" else right
            self.insert("")
        elif key in (places := {"left arrow": left, "right arrow": right, "home": 0, "end": len(self.text)}):
            self.caret = places[key]
            self._anchor = self._anchor if shift else self.caret
        elif key in ("up arrow", "down arrow") and self._sent:
            self._recalled = min(max(self._recalled + (1 if key == "up arrow" else -1), 0), len(self._sent))
            self.select_all()
            self.insert(self._sent[-self._recalled] if self._recalled else "")

    def take(self) -> str:
        """The line to be sent. The field is left empty."""
        line = self.text.encode(errors="replace").decode().strip()
        self._sent = [*self._sent, line][-_REMEMBERED:] if line else self._sent
        self.text, self.caret, self._anchor, self._recalled = "", 0, 0, 0
        return line

    def view(self, fits: Callable[[str], bool]) -> tuple[str, int, tuple[int, int]]:
        """The stretch round the caret that fits, and the caret and the selection within it.

        Unfinished text is shown as if it were selected, in place of what it will replace.
        """
        text, caret, (start, end) = self.text, self.caret, self._selection
        if self.unfinished and self.active:
            text = text[:start] + self.unfinished + text[end:]
            caret = end = start + len(self.unfinished)
        first = max(min(self._first, caret - 8), caret - 100, 0)
        while first < caret and not fits(text[first:caret]):
            first += 1
        last = caret
        while last < min(len(text), first + 100) and fits(text[first : last + 1]):
            last += 1
        self._first = first
        start, end = (min(max(index, first), last) - first for index in (start, end))
        return text[first:last], caret - first, (start, end)
