"""Voice chat: its page, the button beside the chat line, and the badges over the portrait."""

from functools import partial

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Action, Box, Column, Form
from altiverse.engine.widgets.pen import Pen
from ui_mirror.model.panel_state import PanelState
from ui_mirror.model.profile import VoiceMode
from ui_mirror.pages.fields import lay_share

_MODES: dict[VoiceMode, tuple[str, str]] = {
    "off": ("Off", "Off\nYour microphone is never opened. You still hear others."),
    "push": ("Push to talk", "Push to talk\nYour microphone is open only while you hold the key."),
    "open": ("Open mic", "Open microphone\nIt opens now, and others hear you whenever you speak."),
}
# For each state of the microphone: a word, a sentence and a colour.
_STATES = {
    "closed": ("Closed", "Your microphone is closed", theme.DIM),
    "opening": ("Wait", "Your microphone is opening", theme.ACCENT),
    "listening": ("Open", "Your microphone is open", theme.ALERT),
    "live": ("Live", "Others can hear you", theme.ALERT),
}
_BADGE = 22
_MOST_BADGES = 3


def voice_page(form: Form, model: PanelState, box: Box) -> None:
    chat = model.voice_chat
    with form.scroll("voice", box) as column:
        form.heading(column, "Talk")
        form.segments("voice_mode", column.row(), _MODES, chat.mode, chat.choose_mode)
        if chat.mode != "off":
            _talking(form, model, column)
            _devices(form, model, column)
        form.heading(column, "Listen")
        volume, change = model.stage.voice_volume, partial(model.change_setting, "voice_volume")
        lay_share(form, "voice_volume", column.row(24), "Players' voices", volume, 1, change, f"{volume:.0%}")
        for avatar in chat.speakers:
            symbol, name, meter = column.row(20, 2).split(14, 84, None, gap=6)
            form.draw(symbol, painters.symbol, "sound", theme.CAUGHT)
            form.draw(name, painters.label, model.name_of(avatar))
            form.draw(meter.inset(1, 6), _paint_level, chat.level_of(avatar), theme.CAUGHT)
        if not chat.speakers:
            form.draw(column.row(20), painters.label, "Nobody in earshot is speaking.", theme.FAINT)


def _talking(form: Form, model: PanelState, column: Column) -> None:
    chat = model.voice_chat
    column.y += 2
    looks = _status(model), _how(model), chat.level, _STATES[chat.state][2], chat.state
    form.add("voice_status", column.row(66, 6), _paint_status, *looks, press=chat.press).release = chat.release
    label, button = column.row().split(None, 132)
    form.draw(label, painters.label, "Key to talk" if chat.mode == "push" else "Key to open and close")
    text, press = model.cap("talk") or "None", partial(setattr, chat, "choosing_key", not chat.choosing_key)
    text, tip = "Press a key…" if chat.choosing_key else text, "Change the key\nClick, and then press the new one."
    form.add("talk_key", button, painters.button, text, chat.choosing_key, tip=tip, press=press)


def _status(model: PanelState) -> str:
    state, connection = model.voice_chat.state, model.world.connection
    if state == "live" and connection and not connection.connected:
        return "Live, but not connected"
    return "Live, with nobody to hear" if state == "live" and not model.world.people else _STATES[state][1]


def _how(model: PanelState) -> str:
    chat, key = model.voice_chat, model.cap("talk")
    if chat.mode == "push":
        return "Let go to close it." if chat.microphone.live else f"Hold {key or 'this'} to talk."
    return f"Press {key or 'this'} to {'close' if chat.microphone.live else 'open'} it."


def _devices(form: Form, model: PanelState, column: Column) -> None:
    chat, chosen = model.voice_chat, model.voice_chat.microphone.device
    form.heading(column, "Microphone", "none is plugged in" if chat.devices == [] else "")
    names = chat.devices or []
    for name in (None, *names, *([chosen] if chosen and chosen not in names else [])):
        note = "unplugged" if name and chat.devices is not None and name not in names else ""
        looks, press = (name or "The system's default", note, name == chosen), partial(chat.choose_device, name)
        form.add(f"microphone:{name or ''}", column.row(24, 2), _paint_choice, *looks, tip=name or "", press=press)


def lay_talk_button(form: Form, model: PanelState, row: Box) -> Box:
    """At the row's end. Returns the rest of it."""
    chat = model.voice_chat
    if not (chat.offered or chat.microphone.live):
        return row
    rest, box = row.split(None, 34)
    press: Action
    if chat.mode == "off" and not chat.microphone.live:
        tip, press = "Voice chat is off\nClick for its settings.", partial(model.turn_to, "voice")
    else:
        tip, press = f"{_status(model)}\n{_how(model)}", chat.press
    icon = "microphone" if chat.microphone.live or chat.mode == "push" else "microphone_off"
    form.add("talk", box, _paint_talk, icon, chat.microphone.live, tip=tip, press=press).release = chat.release
    return rest


def lay_badges(form: Form, model: PanelState, glass: Box) -> None:
    """Your own microphone, and who is speaking. They keep clear of the face."""
    chat, is_folded = model.voice_chat, model.profile.collapsed
    inside = glass.inset(*(4, 4) if is_folded else (6, 6))
    box = Box(inside.right - 96, inside.bottom - _BADGE, 96, _BADGE)
    if chat.microphone.live:
        word, _, colour = _STATES[chat.state]
        tip, own = f"{_status(model)}\nClick to close it.", box._replace(x=inside.x)
        looks = word, chat.level, colour, chat.state == "live"
        form.add("live", own, _paint_live, *looks, tip=tip, press=chat.microphone.close)
    names, most = [model.name_of(avatar) for avatar in chat.speakers], 1 if is_folded else _MOST_BADGES
    for index, name in enumerate(names[:most]):
        more = f"+{len(names) - most}" if index == most - 1 and len(names) > most else ""
        width = min(form.measure(name + more, theme.SMALL) + 31 + 4 * bool(more), box.w)
        corner = inside[:2] if is_folded else (box.right - width, box.y - index * (_BADGE + 3))
        form.draw(Box(*corner, width, _BADGE), _paint_speaker, name, more)


def _paint_level(pen: Pen, level: float, colour: theme.Colour, area: Box | None = None) -> None:
    """A row of lights, each on whole pixels."""
    x, y, w, h = area or (0, 0, pen.w, pen.h)
    pitch = max(round(5 * pen.scale), 2) / pen.scale
    for index in range(count := int((w + 2) / pitch)):
        pen.fill(colour if index < round(level * count) else theme.TRACK, (x + index * pitch, y, 3, h), 1)


def _paint_status(pen: Pen, title: str, text: str, level: float, colour: theme.Colour, state: str) -> None:
    painters.wash(pen, theme.WELL, 9)
    pen.outline(theme.EDGE if state == "closed" else theme.faded(colour, 200), radius=9)
    pen.disc(colour if state == "live" else theme.faded(colour, 40), 31, pen.h / 2, 19)
    icon = "microphone_off" if state == "closed" else "microphone"
    pen.glyph(icon, theme.ON_ACCENT if state == "live" else colour, 31, pen.h / 2, 22)
    pen.text(title, 61, 16, bold=True, width=pen.w - 68)
    pen.text(text, 61, 32, theme.DIM, theme.SMALL, width=pen.w - 68)
    _paint_level(pen, level, colour if state == "live" else theme.DIM, Box(61, 46, pen.w - 73, 8))
    painters.ring(pen, 9)


def _paint_choice(pen: Pen, text: str, note: str, on: bool) -> None:
    painters.wash(pen, None)
    pen.outline(theme.ACCENT if on else theme.FAINT, (5, pen.h / 2 - 7, 14, 14), 7)
    if on:
        pen.fill(theme.ACCENT, (8, pen.h / 2 - 4, 8, 8), 4)
    pen.text(text, 27, pen.h / 2, theme.TEXT if on else theme.DIM, width=pen.w - 34 - 64 * bool(note))
    pen.text(note, pen.w - 7, pen.h / 2, theme.ALERT, theme.SMALL, 1)
    painters.ring(pen)


def _paint_talk(pen: Pen, icon: str, live: bool) -> None:
    pen.fill(theme.ALERT, radius=9) if live else painters.wash(pen, radius=9)
    colour = theme.ON_ACCENT if live else theme.TEXT if icon == "microphone" else theme.DIM
    pen.glyph(icon, colour, pen.w / 2, pen.h / 2, 17)
    painters.ring(pen, 9)


def _paint_live(pen: Pen, word: str, level: float, colour: theme.Colour, sending: bool) -> None:
    pen.fill(colour if sending else theme.faded(theme.PANEL, 220), radius=6)
    pen.outline(colour, radius=6)
    ink = theme.ON_ACCENT if sending else colour
    pen.glyph("microphone", ink, 12, pen.h / 2, 14)
    pen.text(word, 22, pen.h / 2, ink, theme.SMALL, bold=True)
    _paint_level(pen, level, ink, Box(56, 7, pen.w - 61, pen.h - 14))
    painters.ring(pen, 6)


def _paint_speaker(pen: Pen, name: str, more: str) -> None:
    pen.fill(theme.faded(theme.PANEL, 200), radius=6)
    pen.glyph("sound", theme.CAUGHT, 12, pen.h / 2, 14)
    pen.text(name, 23, pen.h / 2, size=theme.SMALL, width=pen.w - 27 - pen.measure(more, theme.SMALL))
    pen.text(more, pen.w - 6, pen.h / 2, theme.CAUGHT, theme.SMALL, 1)
