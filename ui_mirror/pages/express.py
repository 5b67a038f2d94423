"""The first page: moods and gestures."""

from functools import partial

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.engine.widgets.theme import GAP
from altiverse.library.machines import IDLE
from ui_mirror.model.panel_state import PanelState
from ui_mirror.model.profile import Duration
from ui_mirror.pages.fields import lay_field, lay_saved

ICON = 41  # points across a mood's face
_TILE, _CHIP, _BAR = ICON + 18, 24, 24
_DURATIONS: dict[Duration, tuple[str, str]] = {
    "stay": ("Stay", "Until changed\nA mood stays until you choose another."),
    "timed": ("Timed", "For a fixed time\nA mood stays at full strength, and then ends."),
    "fade": ("Fade", "Decaying\nA mood begins to fade at once."),
    "held": ("Held", "While held\nA mood lasts as long as you hold its button down."),
}


def express_page(form: Form, model: PanelState, box: Box) -> None:
    spare = box.h - 4 * (_BAR + GAP) - 4
    wanted = -(-len(model.moods.names) // 5)
    rows = max(min(int((spare - 2 * (_CHIP + GAP) + GAP) // (_TILE + 1)), wanted, 3), 1)
    column = Column(box)
    _mood_bar(form, model, column.row(_BAR))
    (_mixes if model.shows_mixes else _moods)(form, model, column.row(rows * (_TILE + 1) - 1))
    _mood_settings(form, model, column)
    column.y += 4
    _gesture_bar(form, model, column.row(_BAR))
    _gestures(form, model, column.row(max((box.bottom - column.y + GAP + 2) // (_CHIP + GAP), 1) * (_CHIP + GAP) - GAP))


def _mood_bar(form: Form, model: PanelState, row: Box) -> None:
    moods, target = model.moods, model.moods.target
    name = "Target" if target is None else "A spot" if isinstance(target, tuple) else model.name_of(target)
    title, saved, mix, aim = row.split(None, 24, 58, min(form.measure(name) + 38, 150))
    form.draw(title, painters.heading, "Mood")
    tip, press = (
        "Saved mixes\nKeep what you feel under a name.",
        partial(setattr, model, "shows_mixes", not model.shows_mixes),
    )
    form.add("mixes", saved, painters.button, "", model.shows_mixes, "star", tip=tip, press=press)
    tip = "Mix moods\nWhile this is on, a click adds a mood to the others, or takes it away."
    form.add("mix", mix, painters.button, "Mix", moods.mix, "mix", tip=tip, press=moods.toggle_mix)
    tip = "Choose a target\nThen click someone, something or a wall. Your moods and gestures are aimed at it."
    tip = tip if target is None else f"Aimed at: {name}\nClick to let it go."
    looks = name, target is not None or model.aiming, "target" if target is None else "close"
    form.add("target", aim, painters.button, *looks, tip=tip, press=model.toggle_target)


def _moods(form: Form, model: PanelState, box: Box) -> None:
    moods, library = model.moods, model.library
    chosen = model.me.chosen_moods or {IDLE: 1.0}
    with form.scroll("moods", box, _TILE + 1) as column:
        for mood, cell in column.grid(moods.names, 5, _TILE, 1):
            label = library.label("moods", mood)
            tip = f"{label}\n{library.header('moods', mood).description}"
            looks = label, model.faces.get(mood), theme.tint_of(mood), mood in chosen
            tile = form.add(f"mood:{mood}", cell, painters.mood, *looks, tip=tip, press=partial(moods.press, mood))
            tile.release = partial(moods.release, mood)


def _mixes(form: Form, model: PanelState, box: Box) -> None:
    mixes, saved = model.profile.saved_mixes, model.saved
    in_use = {name: mix == model.me.chosen_moods for name, mix in mixes.items()}
    with form.scroll("mixes", box) as column:
        lay_saved(form, model, column, "mix", saved.mix_name, in_use, saved.feel_mix, saved.forget_mix)


def _mood_settings(form: Form, model: PanelState, column: Column) -> None:
    moods = model.moods
    title, slider, value = column.row(_BAR).split(54, None, 40)
    form.draw(title, painters.label, "Strength", theme.DIM)
    tip = "Strength\nOf the mood that you chose last, and of the next."
    form.slider("strength", slider, moods.strength, (0.1, 1, 0.05), moods.set_strength, tip)
    form.draw(value, painters.label, f"{moods.strength:.0%}", theme.TEXT, theme.BODY, 1)

    timed = moods.duration in ("timed", "fade")
    title, choices, seconds = column.row(_BAR).split(54, None, 40)
    form.draw(title, painters.label, "Lasts", theme.DIM)
    form.segments("duration", choices, _DURATIONS, moods.duration, moods.set_duration)
    if timed:
        tip = "How long\nClick for another time."
        form.add("seconds", seconds, painters.button, f"{moods.seconds} s", tip=tip, press=moods.next_seconds)
    else:
        form.draw(seconds, painters.label, f"{moods.seconds} s", theme.TRACK, theme.BODY, 1)


def _gesture_bar(form: Form, model: PanelState, row: Box) -> None:
    gestures = model.gestures
    toggle = model.toggle_search
    if model.search:
        field, close = row.split(None, 24)
        lay_field(form, model, "search_text", field, model.search, "Search the gestures")
        form.add("search", close, painters.button, "", True, "close", tip="Show all gestures", press=toggle)
        return
    title, search, loop, label, speed, value = row.split(None, 24, 58, 40, 66, 28)
    form.add("search", search, painters.button, "", False, "search", tip="Search the gestures", press=toggle)
    form.draw(label, painters.label, "Speed", theme.DIM, theme.BODY, 1)
    form.draw(title, painters.heading, "Gesture")
    tip = "Loop\nWhile this is on, a gesture repeats until you click it again."
    form.add("loop", loop, painters.button, "Loop", gestures.loop, "loop", tip=tip, press=gestures.toggle_loop)
    form.slider("speed", speed, gestures.speed, (0.3, 2, 0.1), gestures.set_speed, "Speed\nOf the next gesture.")
    form.draw(value, painters.label, f"{gestures.speed:.1f}×", theme.TEXT, theme.BODY, 1)


def _gestures(form: Form, model: PanelState, box: Box) -> None:
    gestures, playing = model.gestures, model.gestures.playing
    keys = {name: slot for slot, name in gestures.favourites.items()}
    with form.scroll("gestures", box, _CHIP + GAP) as column:
        if not (names := gestures.matching(model.search.value if model.search else "")):
            form.paragraph(column, "No gesture has those words.")
        for name, cell in column.grid(names, 3, _CHIP):
            (label, description), key = gestures.describe(name), keys.get(name, "")
            pinning = f"Right-click to take it off key {key}." if key else "Right-click to put it on a number key."
            tip = f"{label}\n{description} Hold to keep it up. {pinning}".replace("\n ", "\n")
            chip = form.add(f"gesture:{name}", cell, painters.gesture, label, name in playing, key, tip=tip)
            chip.press, chip.release = partial(gestures.press, name), partial(gestures.release, name)
            chip.other = partial(gestures.pin, name)
