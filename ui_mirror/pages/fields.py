"""Text fields, and the lists of things that the player has saved by name."""

from collections.abc import Callable, Mapping
from functools import partial

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from ui_mirror.model.panel_state import PanelState
from ui_mirror.model.text_entry import TextEntry


def lay_field(
    form: Form, model: PanelState, name: str, box: Box, entry: TextEntry, hint: str, secret: bool = False
) -> None:
    def shown(text: str) -> str:
        return "•" * len(text) if secret else text

    text, caret, selection = entry.view(lambda part: form.measure(shown(part)) <= box.w - 18)
    looks = (shown(text), caret, selection) if entry.active else (shown(entry.text), None, (0, 0))
    form.add(name, box, painters.text_field, *looks, hint, press=partial(model.edit, entry))


def lay_switch(form: Form, name: str, row: Box, text: str, on: bool, change: Callable[[bool], object]) -> None:
    title, switch = row.split(None, 32)
    form.draw(title, painters.label, text)
    form.add(name, switch, painters.switch, on, press=partial(change, not on))


def lay_share(
    form: Form, name: str, row: Box, text: str, value: float, most: float, change: Callable[[float], object], note: str
) -> None:
    title, slider, number = row.split(96, None, 44)
    form.draw(title, painters.label, text)
    form.slider(name, slider, value, (0, most, 0.05), change)
    form.draw(number, painters.label, note, theme.DIM, theme.SMALL, 1)


def lay_saved(
    form: Form,
    model: PanelState,
    column: Column,
    kind: str,
    entry: TextEntry,
    saved: Mapping[str, bool],
    use: Callable[[str], object],
    forget: Callable[[str], object],
) -> None:
    """`saved` says of each name whether it is in use now."""
    field, button = column.row().split(None, 72)
    lay_field(form, model, f"{kind}_name", field, entry, f"A name for this {kind}")
    form.add(f"save_{kind}", button, painters.button, "Replace" if entry.value in saved else "Save", press=entry.done)
    for name, cell in column.grid(sorted(saved, key=str.casefold), 2):
        title, cross = cell.split(None, 22, gap=0)
        form.add(f"saved_{kind}:{name}", title, painters.button, name, saved[name], tip=name, press=partial(use, name))
        press = partial(forget, name)
        form.add(f"forget_{kind}:{name}", cross, painters.bare_button, "close", tip=f"Delete {name}", press=press)
