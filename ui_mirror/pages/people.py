"""The page of who is connected, and the menu for one of them."""

from functools import partial

from altiverse import Avatar
from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.people.directory import Person, split_entry
from ui_mirror.model.panel_state import PanelState
from ui_mirror.model.person_menu import PersonMenu
from ui_mirror.pages.fields import lay_share, lay_switch

# For each mark: its button when off and when on, and what it does.
_MARKS = {
    "friend": ("Befriend", "Friend", "A friend may come into your personal space, and can be let past Ask."),
    "muted": ("Mute", "Muted", "You neither hear them nor see their chat."),
    "hidden": ("Hide", "Hidden", "You do not see them."),
    "blocked": ("Block", "Blocked", "They are gone: no body, chat, sound, request or effect."),
}
_STATUSES = {"connecting": "Connecting…", "reconnecting": "Reconnecting…", "failed": "Could not connect"}


def connection_words(model: PanelState) -> tuple[str, str, theme.Colour]:
    """A title, the address or what is wrong, and a colour."""
    connection = model.world.connection
    if connection is None:
        return "Not connected", "You are playing alone.", theme.DIM
    if connection.connected:
        return "Connected", connection.url, theme.CAUGHT
    colour = theme.ALERT if connection.status == "failed" else theme.ACCENT
    return _STATUSES.get(connection.status, "Not connected"), connection.error or connection.url, colour


def lay_connection(form: Form, model: PanelState, column: Column) -> None:
    title, text, colour = connection_words(model)
    form.draw(column.row(18, 0), painters.label, title, colour, theme.BODY, 0, True)
    form.paragraph(column, text)


def lay_personal_space(form: Form, model: PanelState, column: Column, name: str) -> None:
    metres, change = model.stage.personal_space, partial(model.change_setting, "personal_space")
    lay_share(form, name, column.row(24), "Personal space", metres, 2, change, f"{metres:.2f} m" if metres else "off")
    form.controls[-2].tip = "Personal space\nOther players fade as they come nearer than this. Friends do not."


def people_page(form: Form, model: PanelState, box: Box) -> None:
    people, preferences = model.world.people, model.preferences
    with form.scroll("people", box) as column:
        lay_connection(form, model, column)
        lay_personal_space(form, model, column, "personal_space")
        trusted, text = model.me.consent.trust_friends, "Friends need not ask"
        lay_switch(form, "trust_friends", column.row(24), text, trusted, preferences.trust_friends)
        form.heading(column, "Here", f"you and {len(people)} more" if people else "only you")
        taken: set[str] = set()
        for person in sorted(people, key=lambda person: (not person.friend, person.label.casefold())):
            name = f"person:{person.label}"
            while name in taken:
                name += "+"
            taken.add(name)
            looks = person.label, _standing(person), getattr(model.popup, "person", None) is person
            speaking = person.avatar in model.voice_chat.speakers
            form.add(name, column.row(), painters.drawer, *looks, speaking, press=partial(_open, model, person))
        here = {person.key or person.name for person in people}
        away = [
            (what, entry)
            for what in ("friends", "muted", "hidden")
            for entry in sorted(getattr(model.me.consent, what))
            if (split_entry(entry)[1] or entry) not in here
        ]
        if away:
            form.heading(column, "Not here")
        for what, entry in away:
            (name, key), (title, note, cross) = split_entry(entry), column.row(24).split(None, 56, 22)
            form.draw(title, painters.label, f"{name} ({key[:6]})" if key else name, theme.DIM)
            form.draw(note, painters.label, what.removesuffix("s"), theme.FAINT, theme.SMALL, 1)
            press, tip = partial(preferences.unlist, what, entry), "Take them off this list"
            form.add(f"unlist:{what}:{entry}", cross, painters.bare_button, "close", tip=tip, press=press)


def _open(model: PanelState, person: Person) -> None:
    model.popup = PersonMenu(person.avatar, person)


def _standing(person: Person) -> str:
    """The one thing most worth knowing."""
    marks = (what for what in reversed(_MARKS) if getattr(person, what))
    return next(marks, "no avatar" if person.avatar is None else "" if person.key else "JSON client")


def lay_person_menu(form: Form, model: PanelState, column: Column, menu: PersonMenu) -> None:
    person, avatar = menu.person, menu.avatar if menu.avatar and not menu.avatar.removed else None
    is_player = person is not None and (avatar is None or person.avatar is avatar)
    title, close = column.row(20, 0).split(None, 20)
    name = model.name_of(avatar) if avatar else person.label if person else ""
    form.draw(title, painters.label, name, theme.TEXT, theme.BODY + 1, 0, True)
    form.add("popup:close", close, painters.bare_button, "close", tip="Close (Esc)", press=model.close_popup)
    if person is None:
        kind = "NPC"
    elif is_player:
        kind = f"Player, key {person.key[:12]}" if person.key else "JSON client, with no key"
    else:
        kind = f"NPC from the game of {person.label}"
    form.draw(column.row(17, 6), painters.label, kind, theme.PLAYER if is_player else theme.DIM, theme.SMALL)
    if avatar and avatar.visible:
        _together(form, model, column, avatar)
    if person is None:
        return
    if avatar:
        _their_model(form, model, column, avatar)
    form.heading(column, "This person" if is_player else person.label)
    if not (person.blocked or person.muted):
        tip, press = "Whisper\nType lines that only they are sent.", partial(model.whisper_to, person)
        form.add("popup:whisper", column.row(), painters.button, "Whisper", False, "chat", tip=tip, press=press)
    for what, cell in column.grid([what for what in _MARKS if person.key or what != "friend"], 2):
        on, (verb, state, about) = getattr(person, what), _MARKS[what]
        tip, press = f"{verb}\n{about}{' Click to undo.' * on}", partial(model.preferences.mark, person, what, not on)
        form.add(f"mark:{what}", cell, painters.button, state if on else verb, on, tip=tip, press=press)


def _their_model(form: Form, model: PanelState, column: Column, avatar: Avatar) -> None:
    sharing = model.world.sharing
    state, reason = sharing.status(avatar)
    if state == "default":
        return
    form.heading(column, "Their own model", state)
    if reason:
        form.paragraph(column, f"It is not shown: {reason}.", most=3)
    text, press = "Show it" if state == "hidden" else "Hide it", partial(sharing.hide, avatar, state != "hidden")
    if sharing.show_models:
        form.add("popup:model", column.row(), painters.button, text, press=press)


def _together(form: Form, model: PanelState, column: Column, avatar: Avatar) -> None:
    aimed, library = model.moods.target is avatar, model.library
    tip, press = "Target\nAim your moods and gestures at them.", partial(model.aim_at, None if aimed else avatar)
    form.add("popup:target", column.row(), painters.button, "Target", aimed, "target", tip=tip, press=press)
    if model.me.partner is avatar and (pairing := model.me.pairing):
        form.add("popup:let_go", column.row(), painters.button, "Let go", True, press=pairing.stop)
    form.heading(column, "Together")
    for name, cell in column.grid(library.listed("pairs"), 2):
        label = library.label("pairs", name)
        tip = f"{label}\n{library.header('pairs', name).description}"
        form.add(f"pair:{name}", cell, painters.button, label, tip=tip, press=partial(model.pair_with, avatar, name))
