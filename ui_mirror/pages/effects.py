"""The page of what is affecting the player, and of their consent."""

import math
from functools import partial
from typing import TYPE_CHECKING

from altiverse.library.score import IDLE
from ui_mirror import painters, theme
from ui_mirror.desk import Desk
from ui_mirror.layout import Box, Column, Form
from ui_mirror.profile import Answer

if TYPE_CHECKING:
    from altiverse import Effect

_ANSWERS: dict[Answer, tuple[str, str]] = {
    "allow": ("Allow", "Allow\nIt takes hold at once, if the space allows it."),
    "ask": ("Ask", "Ask\nYou are asked first, unless the space forces it."),
    "forbid": ("Never", "Never\nIt ends now and is refused from now on, even where the space forces it."),
}


def source_of(desk: Desk, effect: "Effect") -> str:
    return "Something" if effect.source is None else desk.name_of(effect.source)


def time_left(effect: "Effect") -> str:
    if effect.status == "pending":
        return "asking"
    if effect.remaining >= 100 * 60:
        return "lasting"
    minutes, seconds = divmod(math.ceil(effect.remaining), 60)
    return f"{minutes}:{seconds:02}" if minutes else f"{seconds} s"


def effect_summary(form: Form, desk: Desk, effect: "Effect", box: Box) -> None:
    """Two lines and a bar, 42 points high: the mood, how long it has left, and where it comes from."""
    column = Column(box)
    mood, left = column.row(17, 0).split(None, 46)
    form.draw(mood, painters.label, desk.label("moods", effect.mood), theme.TEXT, theme.BODY, 0, True)
    form.draw(left, painters.label, time_left(effect), theme.ALERT, theme.BODY, 1)
    source = f"{source_of(desk, effect)}{', forced' * effect.forced}"
    form.draw(column.row(17), painters.label, source, theme.DIM, theme.SMALL)
    form.draw(column.row(3), painters.meter, round(effect.level * 40) / 40, theme.ALERT)


def effects_page(form: Form, desk: Desk, box: Box) -> None:
    with form.scroll("effects", box) as column:
        _affecting(form, desk, column)
        _consent(form, desk, column)


def _affecting(form: Form, desk: Desk, column: Column) -> None:
    form.heading(column, "Affecting you")
    effects = desk.me.effects
    for index, effect in enumerate(effects):
        row = column.row(56)
        form.draw(row, painters.plate)
        summary, action = row.inset(9, 6).split(None, 58, gap=10)
        effect_summary(form, desk, effect, summary)
        if effect.source is not None:
            tip = f"Block {source_of(desk, effect)}\nEnds this, and refuses whatever else comes from there."
            press = partial(desk.preferences.block, effect.source)
            form.add(f"block:{index}", action.inset(0, 9), painters.button, "Block", tip=tip, press=press)
    if not effects:
        form.paragraph(column, "Nothing is playing on your feelings.")
    elif not all(effect.forced for effect in effects):
        looks = "Shake it all off", False, None, desk.cap("shake_off")
        form.add("shake_off_all", column.row(), painters.button, *looks, press=desk.me.shake_off)
    if desk.forced:
        form.paragraph(column, desk.forcing, theme.ALERT)


def _consent(form: Form, desk: Desk, column: Column) -> None:
    consent, allow = desk.me.consent, desk.preferences.allow
    rules = consent.rules
    usual = rules.get("default", "allow")

    def rule_row(mood: str, text: str) -> None:
        title, choices = column.row(24).split(None, 168)
        form.draw(title, painters.label, text)
        form.segments(f"consent:{mood}", choices, _ANSWERS, rules.get(mood, usual), partial(allow, mood))

    form.heading(column, "Consent")
    form.paragraph(column, "May items and people put a mood on you?")
    rule_row("default", "Any mood")
    withdrawn = set(rules.values()) == {"forbid"} and usual == "forbid"
    tip = "Withdraw consent\nEnds every effect, forced ones too, and refuses new ones."
    if withdrawn:
        press = partial(allow, "default", "allow")
        form.add("grant", column.row(), painters.button, "Give consent again", True, press=press)
    else:
        press = partial(allow, "default", "forbid")
        form.add("withdraw", column.row(), painters.button, "Withdraw consent", False, "lock", tip=tip, press=press)

    if consent.blocked:
        form.heading(column, "Blocked")
    for source in sorted(consent.blocked):
        title, action = column.row(24).split(None, 76)
        form.draw(title, painters.label, desk.name_of(source))
        press = partial(desk.preferences.unblock, source)
        form.add(f"unblock:{source}", action, painters.button, "Unblock", press=press)

    form.heading(column, "Mood by mood")
    for mood in desk.moods.names:
        if mood != IDLE:
            rule_row(mood, desk.label("moods", mood))
