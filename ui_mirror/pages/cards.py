"""What appears beside the panel: consent prompts, effects, notices and tooltips."""

import contextlib
from collections.abc import Iterator
from functools import partial

from altiverse import Avatar, Effect, Invitation
from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.engine.widgets.pen import lines_of
from ui_mirror.model.panel_state import PanelState
from ui_mirror.pages.effects import effect_summary, source_of, through
from ui_mirror.pages.menu import lay_name
from ui_mirror.pages.panel import lay_chat
from ui_mirror.pages.people import connection_words

WIDTH = 268
_TIP_WIDTH = 216
_MOST_EFFECTS = 3


def lay_cards(form: Form, model: PanelState) -> tuple[int, int]:
    """Returns their size in pixels."""
    stack, effects = Column(Box(0, 0, WIDTH, 0)), model.effects
    requests, on_top = model.requests, model.dock.startswith("top")
    model.show_request()
    if requests and on_top:
        _prompt(form, model, stack, requests[0], len(requests) - 1)
    if model.profile.collapsed and model.chat.active:
        with _card(form, stack) as column:
            lay_chat(form, model, column.row(30))
    if model.question:
        with _card(form, stack, theme.ACCENT) as column:
            close = _title(form, column, "target", "Take your pick", theme.ACCENT)
            form.add("cancel", close, painters.bare_button, "close", tip="Cancel (Esc)", press=partial(model.ask, None))
            form.paragraph(column, model.question.prompt)
            for (index, pick), cell in column.grid(list(enumerate(model.choices)), 3, 24):
                name = model.name_of(pick.thing) if pick.thing else "Ahead"
                icon, press = "face" if model.is_player(pick.thing) else None, partial(model.answer, pick)
                form.add(f"choice:{index}", cell, painters.button, name, False, icon, tip=name, press=press)
    if model.page != "effects" or model.profile.collapsed:
        _effects(form, model, stack, [effect for effect in effects if effect.status == "active"])
    for index, notice in enumerate(model.notices):
        with _card(form, stack) as column:
            close = _title(form, column, notice.icon, notice.title, theme.ACCENT)
            form.add(
                f"dismiss:{index}", close, painters.bare_button, "close", press=partial(setattr, notice, "seconds", 0)
            )
            if notice.text:
                form.paragraph(column, notice.text, most=8)
    if model.popup is None or model.popup is not model.menu:  # which says the same
        _connection(form, model, stack)
        _name_question(form, model, stack)
    _voice_question(form, model, stack)
    if requests and not on_top:
        _prompt(form, model, stack, requests[0], len(requests) - 1)
    return form.pixels(Box(0, 0, WIDTH, stack.y))[2:]


@contextlib.contextmanager
def _card(form: Form, stack: Column, edge: theme.Colour = theme.EDGE) -> Iterator[Column]:
    column = Column(Box(12, stack.y + 10, WIDTH - 24, 0))
    yield column
    form.ground(stack.row(column.y + 6 - stack.y, 6), painters.card, edge)


def _title(form: Form, column: Column, icon: str, text: str, colour: theme.Colour) -> Box:
    """Returns the place for a button that closes the card."""
    symbol, title, close = column.row(20, 2).split(16, None, 20, gap=6)
    form.draw(symbol, painters.symbol, icon, colour)
    form.draw(title, painters.label, text, theme.TEXT, theme.BODY, 0, True)
    return close


def _connection(form: Form, model: PanelState, stack: Column) -> None:
    """It cannot be dismissed, since without it a dead relay looks like a quiet room."""
    if (connection := model.world.connection) is None or connection.connected:
        return
    title, text, colour = connection_words(model)
    with _card(form, stack, colour) as column:
        _title(form, column, "warning" if connection.error else "loop", title, colour)
        form.paragraph(column, text)
        if menu := model.menu:
            press = partial(setattr, model, "popup", menu)
            form.add("connection", column.row(), painters.button, "Change server", False, None, "Esc", press=press)


def _name_question(form: Form, model: PanelState, stack: Column) -> None:
    """It takes the keyboard only when it is clicked, so that play can begin without an answer."""
    if (menu := model.menu) and menu.asks_name:
        with _card(form, stack, theme.ACCENT) as column:
            close, tip = _title(form, column, "face", "What is your name?", theme.ACCENT), "Later\nEsc has it too."
            lay_name(form, model, column, menu, "welcome")
            form.add("welcome:later", close, painters.bare_button, "close", tip=tip, press=menu.stop_asking)


def _voice_question(form: Form, model: PanelState, stack: Column) -> None:
    if not (chat := model.voice_chat).asking:
        return
    with _card(form, stack, theme.ACCENT) as column:
        close = _title(form, column, "microphone", "Talk with your voice?", theme.ACCENT)
        form.add("voice:later", close, painters.bare_button, "close", tip="Later", press=chat.stop_asking)
        key = model.cap("talk")
        form.paragraph(column, f"While you hold {key}, your microphone will be open and players near you will hear it.")
        column.y += 3
        yes, no = column.row().split(None, None)
        allow, refuse = ("" if model.requests else model.cap(action) for action in ("accept", "decline"))
        form.add("voice:yes", yes, painters.button, "Yes", True, None, allow, press=partial(chat.choose_mode, "push"))
        form.add("voice:no", no, painters.button, "No", False, None, refuse, press=partial(chat.choose_mode, "off"))


def _prompt(form: Form, model: PanelState, stack: Column, effect: Effect | Invitation, waiting: int) -> None:
    if isinstance(effect, Effect):
        source, asker = source_of(model, effect), through(effect) or effect.source
    else:
        source, asker = model.name_of(effect.source), effect.source
    with _card(form, stack, theme.ACCENT) as column:
        is_player = model.is_player(asker)
        corner = _title(
            form, column, "face" if is_player else "spark", source, theme.PLAYER if is_player else theme.ACCENT
        )
        if waiting:
            tip = f"{waiting} more {'is' if waiting == 1 else 'are'} waiting"
            form.add("waiting", corner, painters.label, f"+{min(waiting, 99)}", theme.ACCENT, theme.SMALL, 1, tip=tip)
        form.paragraph(column, model.wish(effect))
        if isinstance(asker, Avatar):
            kind, colour = ("Another player", theme.PLAYER) if is_player else ("An NPC", theme.FAINT)
            form.draw(column.row(14, 2), painters.label, kind, colour, theme.SMALL)
        column.y += 3
        accept, decline, block = column.row().split(None, None, 56)
        allow = partial(model.accept, effect)
        form.add("accept", accept, painters.button, "Allow", True, None, model.cap("accept"), press=allow)
        form.add("decline", decline, painters.button, "Refuse", False, None, model.cap("decline"), press=effect.decline)
        if asker is not None:
            tip = f"Block {model.name_of(asker)}\nRefuse this, and all else from there."
            press = partial(model.preferences.block, asker)
            form.add("block", block, painters.button, "Block", tip=tip, press=press)


def _effects(form: Form, model: PanelState, stack: Column, effects: list[Effect]) -> None:
    if not effects:
        return
    with _card(form, stack, theme.faded(theme.ALERT, 150)) as column:
        for effect in effects[-_MOST_EFFECTS:]:
            effect_summary(form, model, effect, column.row(42, 8))
        if len(effects) > _MOST_EFFECTS:
            form.paragraph(column, f"and {len(effects) - _MOST_EFFECTS} more")
        if all(effect.forced for effect in effects):
            press = model.preferences.withdraw
            tip = "Withdraw consent\nThis space does not let it be shaken off, but you can always refuse all effects."
            form.add("leave", column.row(), painters.button, "Withdraw consent", False, "lock", tip=tip, press=press)
        else:
            looks = "Shake off", False, None, model.cap("shake_off")
            form.add("shake_off", column.row(), painters.button, *looks, press=model.me.shake_off)


def lay_tooltip(form: Form, tip: str) -> tuple[int, int]:
    title, _, text = tip.partition("\n")
    lines = lines_of(text, theme.BODY, form.scale, _TIP_WIDTH, 8) if text.strip() else ()
    width = min(max(form.measure(line) for line in (title, *lines)) + 1, _TIP_WIDTH + 2) + 20
    box = Box(0, 0, width, painters.LINE * (1 + len(lines)) + 14)
    form.draw(box, painters.tooltip, title, lines)
    return form.pixels(box)[2:]
