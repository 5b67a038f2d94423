"""The page of personality: presets, traits, hidden cues, and the behaviours of each mood."""

from functools import partial

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.library.schema.channels import CUES
from ui_mirror.model.panel_state import PanelState

_ROW = 24
_INDENT = 10


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def character_page(form: Form, model: PanelState, box: Box) -> None:
    personality = model.me.personality
    weights = personality.weights
    with form.scroll("character", box) as column:
        _presets(form, model, column)
        form.heading(column, "Traits")
        for trait, value in personality.traits.items():
            title, slider, number = column.row(_ROW, 0).split(None, 132, 34)
            form.draw(title, painters.label, words(trait))
            form.slider(f"trait:{trait}", slider, value, (0, 1, 0.05), partial(model.preferences.tune, trait))
            form.draw(number, painters.label, f"{value:.0%}", theme.DIM, theme.SMALL, 1)
        form.heading(column, "Hidden cues")
        for cue, dial in CUES.items():
            tip = f"{words(cue)}\nMultiplies this: {dial.meaning}."
            _weight(form, model, column.row(_ROW, 0), CUE_PREFIX + cue, weights.get(CUE_PREFIX + cue, 1.0), tip)
        form.heading(column, "Behaviours")
        for mood in model.moods.names:
            _behaviours(form, model, column, mood, weights)


def _presets(form: Form, model: PanelState, column: Column) -> None:
    library, personality = model.library, model.me.personality
    traits, plain = personality.traits, not personality.weights
    form.heading(column, "Start from")
    for name, cell in column.grid([None, *sorted(library.listed("personalities"))], 4):
        if name is None:
            label, about, on = "Usual", "No leanings, and every behaviour on.", plain and set(traits.values()) <= {0.5}
        else:
            label, about = library.label("personalities", name), library.header("personalities", name).description
            own = library.personalities[name].traits
            on = bool(own) and own.items() <= traits.items()
        press = partial(model.preferences.take_after, name)
        form.add(f"personality:{name or ''}", cell, painters.button, label, on, tip=f"{label}\n{about}", press=press)


def _behaviours(form: Form, model: PanelState, column: Column, mood: str, weights: dict[str, float]) -> None:
    opened, changed = model.opened == mood, sum(key.startswith(f"{mood}/") for key in weights)
    looks = model.label("moods", mood), f"{changed} changed" if changed else "", opened
    press = partial(setattr, model, "opened", None if opened else mood)
    form.add(f"behaviours:{mood}", column.row(), painters.drawer, *looks, press=press)
    for state in model.library.moods[mood].states[1:] if opened else ():
        row, key, indent = column.row(_ROW, 0), f"{mood}/{state.path}", _INDENT * min(state.path.count("/"), 3)
        about = state.description or f"How much of this you show when you feel {model.label('moods', mood).lower()}."
        tip, row = f"{state.label or words(state.name)}\n{about}", row._replace(x=row.x + indent, w=row.w - indent)
        _weight(form, model, row, key, weights.get(key, 1.0), tip, state.label)
    column.y += 6 * opened


def _weight(form: Form, model: PanelState, row: Box, key: str, weight: float, tip: str, label: str = "") -> None:
    switch, title, slider, number = row.split(32, None, 96, 34)
    tune, on = partial(model.preferences.tune, key), weight > 0
    form.add(f"switch:{key}", switch, painters.switch, on, tip=tip, press=partial(tune, float(not on)))
    form.draw(title, painters.label, label or words(key.rpartition("/")[2]), theme.TEXT if on else theme.FAINT)
    form.slider(f"weight:{key}", slider, weight, (0, 3, 0.1), tune, tip, on)
    form.draw(number, painters.label, f"{weight:.1f}×" if on else "off", theme.DIM, theme.SMALL, 1)
