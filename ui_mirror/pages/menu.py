"""The Esc menu, and the frame that it shares with the menu for a person."""

from functools import partial

from ursina import application

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from ui_mirror.model.game_menu import GameMenu
from ui_mirror.model.panel_state import PanelState
from ui_mirror.pages.fields import lay_field, lay_share, lay_switch
from ui_mirror.pages.people import lay_connection, lay_person_menu, lay_personal_space

_MENU_WIDTH, _PERSON_WIDTH = 320, 280
_BUTTON = 64


def lay_popup(form: Form, model: PanelState, tallest: float) -> tuple[int, int]:
    """Returns its size in pixels. It is as tall as what it holds, and scrolls in a window too low for that."""
    if (popup := model.popup) is None:
        return 1, 1

    def fill(form: Form, column: Column) -> None:
        if isinstance(popup, GameMenu):
            _game_menu(form, model, column, popup)
        else:
            lay_person_menu(form, model, column, popup)

    width = _MENU_WIDTH if isinstance(popup, GameMenu) else _PERSON_WIDTH
    fill(Form(form.scale, {}), trial := Column(Box(0, 0, width - 2 * theme.PAD, 0)))
    whole = Box(0, 0, width, min(trial.y - theme.GAP + 2 * theme.PAD, tallest))
    form.ground(whole, painters.card, theme.TRACK)
    with form.scroll(type(popup).__name__, whole.inset(theme.PAD, theme.PAD)) as column:
        fill(form, column)
    return form.pixels(whole)[2:]


def lay_name(form: Form, model: PanelState, column: Column, menu: GameMenu, group: str) -> None:
    field, button = column.row().split(None, _BUTTON)
    lay_field(form, model, f"{group}:name", field, menu.name, "Shown over your head")
    is_set = menu.name.value == model.me.name == model.profile.name
    form.add(f"{group}:rename", button, painters.button, "Saved" if is_set else "Set", press=menu.rename)
    _problem(form, column, menu, "name")


def _problem(form: Form, column: Column, menu: GameMenu, part: str) -> None:
    if problem := menu.problems.get(part):
        form.paragraph(column, problem, theme.ALERT)


def _game_menu(form: Form, model: PanelState, column: Column, menu: GameMenu) -> None:
    resume, leave = column.row(28).split(None, 96)
    form.add("popup:close", resume, painters.button, "Back to the game", True, None, "Esc", press=model.close_popup)
    form.add("menu:quit", leave, painters.button, "Quit", False, "close", press=application.quit)

    form.heading(column, "Name")
    lay_name(form, model, column, menu, "menu")

    built_in = model.preferences.has_look
    form.heading(column, "Model", "the built-in one" if built_in else "from a file")
    field, button = column.row().split(None, _BUTTON)
    lay_field(form, model, "menu:model", field, menu.model, "The path of a VRM, glTF or FBX file")
    form.add("menu:wear", button, painters.button, "Wear", press=menu.wear)
    _problem(form, column, menu, "model")
    if not built_in:
        form.add("menu:built_in", column.row(), painters.button, "Wear the built-in one", press=menu.wear_built_in)

    form.heading(column, "Server")
    lay_field(form, model, "menu:server", column.row(), menu.server, "ws://127.0.0.1:7777/lounge")
    field, button = column.row().split(None, _BUTTON)
    hint = "Its token is saved" if menu.has_token else "Its token, if it has one"
    lay_field(form, model, "menu:token", field, menu.token, hint, secret=True)
    name, press = ("Leave", menu.leave) if menu.is_there else ("Join", menu.join)
    form.add(f"menu:{name.lower()}", button, painters.button, name, press=press)
    _problem(form, column, menu, "server")
    lay_connection(form, model, column)
    if model.world.connection and not menu.is_there:
        form.add("menu:leave", column.row(), painters.button, "Play alone", press=menu.leave)

    stage, change = model.stage, model.change_setting
    form.heading(column, "Settings")
    volume, note = stage.volume, f"{stage.volume:.0%}"
    lay_share(form, "menu:volume", column.row(24), "Volume", volume, 1, partial(change, "volume"), note)
    lay_personal_space(form, model, column, "menu:personal_space")
    for setting, text in (("name_tags", "Name tags"), ("speech_bubbles", "Speech bubbles")):
        lay_switch(form, f"menu:{setting}", column.row(24), text, getattr(stage, setting), partial(change, setting))
    shown = model.world.sharing.show_models
    lay_switch(form, "menu:show_models", column.row(24), "Other players' own models", shown, menu.show_models)
