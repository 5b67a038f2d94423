"""The page of what is affecting the player, and of their consent."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.library.machines import IDLE
from altiverse.people.directory import split_entry
from ui_mirror.model.panel_state import PanelState
from ui_mirror.model.profile import Answer

if TYPE_CHECKING:
    from altiverse import Effect

_ANSWERS: dict[Answer, tuple[str, str]] = {
    "allow": ("Allow", "Allow\nIt takes hold at once, if the space allows it."),
    "ask": ("Ask", "Ask\nYou are asked first, unless the space forces it."),
    "forbid": ("Never", "Never\nIt ends now and is refused from now on, even where the space forces it."),
}


def through(effect: "Effect") -> Any:
    """The other player whose item or character is the source, or None."""
    return None if effect.sender == effect.source else effect.sender


def source_of(model: PanelState, effect: "Effect") -> str:
    """The player comes first, so that a long name of their choosing cannot hide them."""
    source = "Something" if effect.source is None else model.name_of(effect.source)
    return f"{model.name_of(effect.sender)}: {source}" if through(effect) else source


def time_left(effect: "Effect") -> str:
    if effect.status == "pending":
        return "asking"
    if effect.remaining >= 100 * 60:
        return "lasting"
    minutes, seconds = divmod(math.ceil(effect.remaining), 60)
    return f"{minutes}:{seconds:02}" if minutes else f"{seconds} s"


def effect_summary(form: Form, model: PanelState, effect: "Effect", box: Box) -> None:
    """Two lines and a bar, 42 points high: the mood, how long it has left, and where it comes from."""
    kind = "Player " * model.is_player(through(effect) or effect.source)
    source = f"{kind}{source_of(model, effect)}{', forced' * effect.forced}"
    _summary(form, box, model.label("moods", effect.mood), time_left(effect), source, effect.level, theme.ALERT)


def _summary(form: Form, box: Box, mood: str, status: str, source: str, level: float, colour: theme.Colour) -> None:
    column = Column(box)
    title, left = column.row(17, 0).split(None, 46)
    form.draw(title, painters.label, mood, theme.TEXT, theme.BODY, 0, True)
    form.draw(left, painters.label, status, colour, theme.BODY, 1)
    form.draw(column.row(17), painters.label, source, theme.DIM, theme.SMALL)
    form.draw(column.row(3), painters.meter, round(level * 40) / 40, colour)


def effects_page(form: Form, model: PanelState, box: Box) -> None:
    with form.scroll("effects", box) as column:
        _affecting(form, model, column)
        _consent(form, model, column)


def _affecting(form: Form, model: PanelState, column: Column) -> None:
    form.heading(column, "Affecting you")
    effects, caught = model.effects, model.me.caught_moods

    def plate(button: float = 58) -> list[Box]:
        form.draw(row := column.row(56), painters.plate)
        return list(row.inset(9, 6).split(None, button, gap=10))

    def block(name: str, box: Box, text: str, source: object) -> None:
        tip = f"Block {model.name_of(source)}\nEnds this, and refuses whatever else comes from there."
        form.add(name, box, painters.button, text, tip=tip, press=partial(model.preferences.block, source))

    for index, effect in enumerate(effects):
        summary, action = plate(84) if through(effect) else plate()
        effect_summary(form, model, effect, summary)
        if through(effect):
            buttons = Column(action)
            block(f"block:{index}", buttons.row(21, 2), "Block", effect.source)
            block(f"block_sender:{index}", buttons.row(21), "Block owner", effect.sender)
        elif effect.source is not None:
            block(f"block:{index}", action.inset(0, 9), "Block", effect.source)
    for index, (mood, level, source) in enumerate(caught, len(effects)):
        summary, action = plate()
        _summary(form, summary, model.label("moods", mood), "caught", model.name_of(source), level, theme.CAUGHT)
        block(f"block:{index}", action.inset(0, 9), "Block", source)
    if not (effects or caught):
        form.paragraph(column, "Nothing is playing on your feelings.")
    elif caught or not all(effect.forced for effect in effects):
        looks = "Shake it all off", False, None, model.cap("shake_off")
        form.add("shake_off_all", column.row(), painters.button, *looks, press=model.me.shake_off)
    if model.forced:
        form.paragraph(column, model.forcing, theme.ALERT)


def _consent(form: Form, model: PanelState, column: Column) -> None:
    consent, allow = model.me.consent, model.preferences.allow
    rules = consent.rules
    usual = rules.get("default", "allow")

    def rule_row(mood: str, text: str) -> None:
        title, choices = column.row(24).split(None, 168)
        form.draw(title, painters.label, text)
        form.segments(f"consent:{mood}", choices, _ANSWERS, rules.get(mood, usual), partial(allow, mood))

    form.heading(column, "Consent")
    if consent.withdrawn:
        form.paragraph(column, "Withdrawn: all is refused. Your answers are kept.", theme.ALERT)
    else:
        form.paragraph(column, "Who may set your mood? The strictest rule holds.")
    rule_row("default", "Any mood")
    title, choices = column.row(24).split(None, 168)
    form.draw(title, painters.label, "From other players")
    form.segments("players", choices, _ANSWERS, consent.players, model.preferences.allow_players)
    if model.preferences.withdrawn:
        form.add("grant", column.row(), painters.button, "Give consent again", True, press=model.preferences.grant)
    else:
        tip = "Withdraw consent\nEnds every effect, forced ones too, and refuses new ones."
        looks = "Withdraw consent", False, "lock"
        form.add("withdraw", column.row(), painters.button, *looks, tip=tip, press=model.preferences.withdraw)

    if consent.blocked:
        form.heading(column, "Blocked")
    for source in sorted(consent.blocked):
        title, action = column.row(24).split(None, 76)
        name, key = split_entry(source)
        form.draw(title, painters.label, f"{name} ({key[:6]})" if key else model.name_of(source))
        press = partial(model.preferences.unblock, source)
        form.add(f"unblock:{source}", action, painters.button, "Unblock", press=press)

    form.heading(column, "Mood by mood")
    for mood in model.moods.names:
        if mood != IDLE:
            rule_row(mood, model.label("moods", mood))
