"""The page of the avatar's look. Its controls follow from the types of Look's fields."""

import colorsys
import secrets
from functools import cache, partial

import msgspec
from msgspec import inspect

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.figure.look import SWATCHES, Look, random_look
from ui_mirror.model.panel_state import PanelState
from ui_mirror.pages.character import words
from ui_mirror.pages.fields import lay_saved

_HEADINGS = {"frame": "Body", "jaw": "Face", "hair": "Hair and glasses", "outfit": "Clothes"}  # by their first field
_LABELS = {"tshirt": "T-shirt", "eye_colour": "Eye colour", "lipstick_colour": "Shade", "hair": "Style"}
_LABELS |= {"hair_colour": "Colour", "top_colour": "Top", "accent_colour": "Trim", "bottom_colour": "Bottom"}
_LABELS |= {"shoe_colour": "Shoes"}
_ROW, _TITLE, _SWATCH = 24, 62, 21


@cache
def _fields() -> list[tuple[str, inspect.Type, str]]:
    info, found = inspect.type_info(Look), []
    assert isinstance(info, inspect.StructType)
    for field in info.fields:
        if isinstance(kind := field.type, inspect.Metadata):
            found.append((field.name, kind.type, (kind.extra_json_schema or {}).get("description", "")))
        else:
            found.append((field.name, kind, ""))
    return found


def look_page(form: Form, model: PanelState, box: Box) -> None:
    with form.scroll("look", box) as column:
        if not model.preferences.has_look:
            form.heading(column, "Your own model")
            form.paragraph(column, "You are wearing a model from a file, and it brings its own look.")
            return
        _presets(form, model, column)
        _saved(form, model, column)
        for name, kind, about in _fields():
            if name in _HEADINGS:
                form.heading(column, _HEADINGS[name])
            label = _LABELS.get(name) or words(name)
            form.draw(Box(box.x, column.y, _TITLE, _ROW), painters.label, label, theme.DIM)
            inner = Column(Box(box.x + _TITLE + 2, column.y, box.w - _TITLE - 2, 0))
            if isinstance(kind, inspect.FloatType):
                _slider(form, model, inner.row(_ROW, 0), name, kind, f"{label}\n{about}.")
            elif isinstance(kind, inspect.LiteralType):
                _choices(form, model, inner, name, [str(value) for value in kind.values])
            else:
                _colours(form, model, inner, name)
            column.y = inner.y + 2


def _change(model: PanelState, name: str, value: float | str) -> None:
    model.preferences.wear(msgspec.structs.replace(model.me.look, **{name: value}))


def _presets(form: Form, model: PanelState, column: Column) -> None:
    library, wear = model.library, model.preferences.wear
    form.heading(column, "Start from")
    for name, cell in column.grid([*sorted(library.listed("looks")), None], 4):
        if name is None:
            press = partial(_wear_any, model)
            form.add("random_look", cell, painters.button, "Random", tip="Someone new at each click", press=press)
        else:
            on = library.looks[name] == model.me.look
            form.add(
                f"looks:{name}", cell, painters.button, library.label("looks", name), on, press=partial(wear, name)
            )


def _saved(form: Form, model: PanelState, column: Column) -> None:
    looks, saved, wear = model.profile.saved_looks, model.saved, model.preferences.wear
    form.heading(column, "Your own")
    in_use = {name: look == model.me.look for name, look in looks.items()}
    lay_saved(form, model, column, "look", saved.look_name, in_use, lambda name: wear(looks[name]), saved.forget_look)


def _wear_any(model: PanelState) -> None:
    model.preferences.wear(random_look(secrets.randbits(32)))


def _slider(form: Form, model: PanelState, row: Box, name: str, kind: inspect.FloatType, tip: str) -> None:
    value, low, high = getattr(model.me.look, name), kind.ge or 0.0, kind.le or 1.0
    slider, number = row.split(None, 42)
    notch, text = (0.01, f"{value:.2f} m") if name == "height" else (0.05, f"{value:.0%}".replace("-", "−"))
    form.slider(f"look:{name}", slider, value, (low, high, notch), partial(_change, model, name), tip)
    form.draw(number, painters.label, text, theme.DIM, theme.SMALL, 1)


def _choices(form: Form, model: PanelState, column: Column, name: str, values: list[str]) -> None:
    for value, cell in column.grid(sorted(values, key=lambda value: value != "none"), 3, _ROW):
        looks = _LABELS.get(value) or words(value), getattr(model.me.look, name) == value
        form.add(f"look:{name}:{value}", cell, painters.button, *looks, press=partial(_change, model, name, value))


def _colours(form: Form, model: PanelState, column: Column, name: str) -> None:
    worn, row = getattr(model.me.look, name).lower(), column.row(_ROW, 0)
    for index, colour in enumerate(SWATCHES.get(name, ())[: int(row.w // _SWATCH) - 1]):
        cell, press = Box(row.x + index * _SWATCH, row.y + 1, _SWATCH, _SWATCH), partial(_change, model, name, colour)
        form.add(f"look:{name}:{colour}", cell, painters.swatch, colour, colour == worn, press=press)
    mixing = model.mixing[1] if model.mixing and model.mixing[0] == name else None
    red, green, blue = (byte / 255 for byte in bytes.fromhex(worn[1:]))
    hls = colorsys.rgb_to_hls(red, green, blue)
    cell = Box(row.right - _SWATCH, row.y + 1, _SWATCH, _SWATCH)
    press = partial(setattr, model, "mixing", None if mixing else (name, hls))
    form.add(f"look:{name}:mix", cell, painters.button, "", bool(mixing), "tune", tip="Mix any colour", press=press)
    if mixing is None:
        return
    # The sliders' own values are kept while they still give the colour, since grey has no hue to read back.
    parts = mixing if _hex(mixing) == worn else hls
    for index, part in ((0, "hue"), (2, "richness"), (1, "lightness")):
        title, slider = column.row(_ROW - 2, 0).split(58, None)
        form.draw(title, painters.label, words(part), theme.DIM, theme.SMALL)
        form.slider(f"look:{name}:{part}", slider, parts[index], (0, 1, 0.01), partial(_mix, model, name, parts, index))


def _hex(hls: tuple[float, float, float]) -> str:
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(*hls)).hex()


def _mix(model: PanelState, name: str, hls: tuple[float, float, float], index: int, value: float) -> None:
    hue, lightness, richness = (value if place == index else part for place, part in enumerate(hls))
    model.mixing = name, (hue, lightness, richness)
    _change(model, name, _hex(model.mixing[1]))
