"""The panel's frame: the portrait and what lies over it, the tabs, the game's buttons and the chat line."""

from functools import partial
from typing import NamedTuple

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form, Rect
from altiverse.engine.widgets.theme import GAP, PAD, ROW, WIDTH
from ui_mirror.model.chat_line import LONGEST
from ui_mirror.model.panel_state import PanelState
from ui_mirror.pages.character import character_page
from ui_mirror.pages.effects import effects_page
from ui_mirror.pages.express import express_page
from ui_mirror.pages.look import look_page
from ui_mirror.pages.people import people_page
from ui_mirror.pages.tracking import tracking_page
from ui_mirror.pages.voice import lay_badges, lay_talk_button, voice_page

PAGES = {
    "express": ("Express", express_page, "Moods and gestures."),
    "effects": ("Effects", effects_page, "What is playing on your feelings, and what may."),
    "character": ("Character", character_page, "Your traits, habits and ways of showing each mood."),
    "look": ("Look", look_page, "Your body, face, hair and clothes."),
    "people": ("People", people_page, "Who is connected, and your personal space."),
    "voice": ("Voice", voice_page, "Your microphone, and other players' voices."),
    "tracking": ("Face", tracking_page, "Your own face and body, from a webcam or a phone."),
}
_FOLDED = 116
_FRAME = 6  # round the portrait
_CHAT = 30


class PanelLayout(NamedTuple):
    size: tuple[int, int]
    portrait: Rect


def pages_of(model: PanelState) -> list[str]:
    return [name for name in PAGES if name != "voice" or model.voice_chat.offered]


def lay_panel(form: Form, model: PanelState, tallest: float) -> PanelLayout:
    if model.profile.collapsed:
        return _folded(form, model)
    whole = Box(0, 0, WIDTH, min(theme.HEIGHT, tallest))
    glass = Box(_FRAME, _FRAME, WIDTH - 2 * _FRAME, round(whole.h * (0.36 if model.profile.whole_body else 0.24)))
    form.ground(whole, painters.panel, form.pixels(glass))
    _over_portrait(form, model, glass)

    tabs = Box(_FRAME, glass.bottom + GAP, glass.w, 28)
    form.draw(Box(PAD, tabs.bottom - 1, WIDTH - 2 * PAD, 1), painters.plate, theme.EDGE)
    pages = {name: PAGES[name] for name in pages_of(model)}
    widths = [form.measure(title, theme.SMALL) for title, _, _ in pages.values()]
    boxes = tabs.split(*(width + (tabs.w - sum(widths)) / len(widths) for width in widths), gap=0)
    for (name, (title, _, tip)), box in zip(pages.items(), boxes, strict=True):
        dot, press = name == "effects" and bool(model.me.effects or model.me.caught_moods), partial(model.turn_to, name)
        looks = title, name == model.page, dot, theme.SMALL
        form.add(f"tab:{name}", box, painters.tab, *looks, tip=f"{title}\n{tip}", press=press)

    chat = Box(PAD, whole.h - PAD - _CHAT, WIDTH - 2 * PAD, _CHAT)
    rows = min(-(-len(model.buttons) // 3), 2) if model.page == "express" else 0
    tools = Box(PAD, chat.y - 2 - rows * (ROW + GAP), chat.w, rows * (ROW + GAP) - GAP)
    PAGES[model.page][1](form, model, Box(PAD, tabs.bottom + 6, chat.w, tools.y - tabs.bottom - 14))
    if rows:
        _buttons(form, model, tools)
    lay_chat(form, model, lay_talk_button(form, model, chat))
    return PanelLayout(form.pixels(whole)[2:], form.pixels(glass))


def _folded(form: Form, model: PanelState) -> PanelLayout:
    whole = Box(0, 0, _FOLDED, _FOLDED)
    glass = whole.inset(_FRAME, _FRAME)
    form.ground(whole, painters.panel, form.pixels(glass))
    form.add(
        "fold", glass, painters.bare_button, None, tip=_keyed("Open the Mirror", model.cap("fold")), press=model.fold
    )
    lay_badges(form, model, glass)
    return PanelLayout(form.pixels(whole)[2:], form.pixels(glass))


def _keyed(title: str, key: str) -> str:
    return f"{title} ({key})" if key else title


def _over_portrait(form: Form, model: PanelState, glass: Box) -> None:
    feelings = Column(Box(glass.x + 6, glass.y + 6, 76, glass.h))
    origins = {
        mood: (theme.CAUGHT, f"You have caught this from {model.name_of(source)}.")
        for mood, _, source in model.me.caught_moods
    } | {e.mood: (theme.ALERT, "This is being put on you.") for e in model.effects if e.status == "active"}
    felt = sorted(model.me.moods.items(), key=lambda entry: -entry[1]) or [("idle", 1.0)]
    for mood, level in felt[: int((glass.h - 8 - 26 * model.voice_chat.microphone.live) // 31)]:
        colour, origin = origins.get(mood, (theme.DIM if mood == "idle" else theme.ACCENT, "How you feel now."))
        text, box = model.label("moods", mood), feelings.row(27)
        tip = f"{text}, {level:.0%}\n{origin}"
        form.add(f"feeling:{mood}", box, painters.feeling, text, round(level * 40) / 40, colour, tip=tip)

    body = model.profile.whole_body
    buttons = Column(Box(glass.right - 32, glass.y + 6, 26, glass.h))
    for name, icon, tip, press in (
        ("fold", "fold", _keyed("Fold the Mirror away", model.cap("fold")), model.fold),
        ("dock", "dock", "Move to the next corner", model.next_dock),
        ("view", "face" if body else "body", "Show your face" if body else "Show your whole body", model.switch_view),
    ):
        form.add(name, buttons.row(26), painters.glass_button, icon, tip=tip, press=press)
    lay_badges(form, model, glass)


def _buttons(form: Form, model: PanelState, box: Box) -> None:
    columns = 2 if len(model.buttons) == 4 else min(len(model.buttons), 3)
    with form.scroll("buttons", box, ROW + GAP) as column:
        for button, cell in column.grid(model.buttons, columns):
            label, key = str(button.label), (button.key or "").capitalize()
            looks = label, button.on, button.icon, key * (columns < 3)
            tip = f"{_keyed(label, key)}\n{button.tooltip}"
            form.add(f"button:{button.name}", cell, painters.button, *looks, tip=tip, press=button.click)


def lay_chat(form: Form, model: PanelState, box: Box) -> None:
    chat = model.chat
    spare = LONGEST - len(chat.text)
    note = model.cap("chat") if not chat.active else f"{spare}" if spare < 100 else ""
    text, caret, selection = chat.view(lambda part: form.measure(part) <= box.w - 42 - 26 * bool(note))
    looks = (text, caret, selection) if chat.active else (text, None, (0, 0))
    hint = f"Whisper to {model.log.name_of(model.log.hearer)}" if model.log.hearer else "Say something"
    form.add("chat", box, painters.chat_line, *looks, hint, note, press=model.open_chat)
