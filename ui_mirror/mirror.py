"""The Mirror as a game holds it."""

import atexit
import contextlib
import copy
import os
import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from PIL import Image
from ursina import application, camera

from altiverse import AltiverseError, Avatar, SpaceEntered, checks
from altiverse.engine import Stage
from altiverse.engine.anchored import Anchored
from altiverse.engine.capture.offscreen import CannotDrawNow
from altiverse.engine.lifetime import Persistent
from altiverse.engine.widgets.glyphs import GLYPHS
from altiverse.engine.widgets.layout import Control
from altiverse.engine.widgets.pen import Picture
from altiverse.errors import log, unknown
from altiverse.net.protocol.identity import FILE_NAME
from ui_mirror.buttons import Button
from ui_mirror.extras import add_attack_mode, add_teleporter
from ui_mirror.input import PanelInput
from ui_mirror.input_filter import input_filter
from ui_mirror.model.game_menu import PARTS, GameMenu
from ui_mirror.model.panel_state import CORNERS, KEYS, PanelState
from ui_mirror.model.profile import FORMAT, PATIENCE, Corner, Profile, ProfileFile, default_path
from ui_mirror.pages.express import ICON
from ui_mirror.pages.panel import pages_of
from ui_mirror.picking import Pick, Question
from ui_mirror.view import PanelView

_GLANCE = 0.08  # seconds between looks at what the world has changed
_QUIET = 0.3  # after the player's last act, before anything slow is done: an icon, or saving
_RETRY = 1.0  # seconds between tries at a save that fails


class Mirror(
    Anchored,
    Persistent,
    fixed="stage avatar",
    advice={"closed": "call `close()`", "target": "call `pick`", "keys extras profile": "it is given to `Mirror()`"},
):
    """A panel for the player whose avatar this is.

    `dock` holds until the player chooses a corner. `profile` is a file in place of the usual one, or False for none.
    `keys` rebinds any of focus, chat, fold, shake_off, accept, decline and talk, or with None unbinds it. `extras` adds
    attack mode and the teleporter, and `voice_chat` the Voice page and its key.
    """

    def __init__(
        self,
        stage: Stage,
        avatar: Avatar,
        *,
        dock: Corner = "top_right",
        profile: str | os.PathLike[str] | bool = True,
        keys: Mapping[str, str | None] | None = None,
        extras: bool = True,
        voice_chat: bool = True,
    ) -> None:
        keys = {} if keys is None else keys
        _check(stage, avatar, dock, keys)
        if not isinstance(profile, bool | None):
            profile = checks.path("a profile", profile)
        extras, voice_chat = checks.flag("extras", extras), checks.flag("voice_chat", voice_chat)
        super().__init__(parent=camera.ui, name="mirror", ignore_paused=True)
        self.stage, self.avatar = stage, avatar
        avatar.holds_ground = True
        self._file = ProfileFile(default_path() if profile is True else Path(profile)) if profile else None
        self._saved = self._file.load() if self._file else Profile(format=FORMAT)
        self._model = model = PanelState(stage, avatar, copy.copy(self._saved), dock, KEYS | dict(keys))
        if self._file:
            model.own_face.open_pack(self._file.path.with_name("pack"))
            self._file.start_from(
                look=avatar.look if model.preferences.has_look else None,
                traits=(self._saved.traits or {}) | avatar.personality.traits,
                weights=(self._saved.weights or {}) | avatar.personality.weights,
                favourites=model.gestures.favourites,
                consent=avatar.consent.rules,
            )
        stage.world.player = avatar
        if self._file and not stage.world._has_own_identity:
            try:
                stage.world.identity = self._file.path.with_name(FILE_NAME)
            except AltiverseError as error:
                self._file.reports.append(f"Others will not know you again, as {error}.")
        if voice_chat:
            model.voice_chat.offer()
        self._retry_at = 0.0
        self._view = PanelView(self)
        self._input = PanelInput(model, self._view, lambda: self._awake)
        self._seen: object = None
        self._painted: object = None
        self._glanced = self._updated = time.monotonic()
        self._revision = model.library.revision
        if (space := stage.world.space) in model.library.spaces:
            model.enter_space(space, tuple(model.library.spaces[space].forced))
        stage.world.on(SpaceEntered, self._enter_space)
        input_filter().listeners.insert(0, self._input)
        atexit.register(self.save)
        stage.on_close.append(self.close)
        stage.after_step.append(self._close_unseen_microphone)
        self._end_attacks = add_attack_mode(self) if extras else lambda: None
        if extras:
            add_teleporter(self)
        self._report()
        if self._awake:
            self._refresh()

    def add_button(
        self,
        label: str,
        on_click: Callable[[], object] | None = None,
        *,
        icon: str | Image.Image | None = None,
        tooltip: str = "",
        key: str | None = None,
        toggle: bool = False,
        on_input: Callable[[str], object] | None = None,
        name: str | None = None,
    ) -> Button:
        """Add a button under the gestures. One of the same `name`, by default its label in lower case, is replaced.

        A `toggle` flips its `on` before `on_click` is called. While it is on, `on_input` gets the keys and clicks that
        the Mirror has no use for, and returns True to keep one from the game.
        """
        if not all(handler is None or callable(handler) for handler in (on_click, on_input)):
            raise AltiverseError("a button's on_click and on_input must be callable")
        if not isinstance(icon, Image.Image | None):
            checks.choice("icon", icon, GLYPHS)
        name = None if name is None else checks.text("a button's name", name)
        row, name = self._model.buttons, name or str(label).lower()
        picture = Picture(icon) if isinstance(icon, Image.Image) else icon
        button = Button(name, str(label), on_click, picture, str(tooltip), key, toggle, on_input, row)
        row[:] = [*(other for other in row if other.name != name), button]
        self._view.stale = True
        return button

    def add_menu(self, restore: Collection[str] = PARTS) -> None:
        """Let Esc open a menu that sets the player's name, model and server, has settings, and quits.

        Those named in `restore` are put back as the player last chose them. With "name", a first run asks for one.
        """
        if isinstance(restore, str) or not isinstance(restore, Collection):
            raise AltiverseError(f'restore takes a list, such as ["name", "model"], not {restore!r:.80}')
        parts, model = [checks.choice("part of the menu", part, PARTS) for part in restore], self._model
        model.close_popup()
        model.menu = menu = GameMenu(self.stage, self.avatar, model.profile, model.preferences)
        menu.restore(parts)
        for part, problem in menu.problems.items():
            log.warning("your %s cannot be used: %s", part, problem)
            model.notify(f"Your {part} cannot be used", problem, 30)
        self._view.stale = True

    @property
    def buttons(self) -> dict[str, Button]:
        return {button.name: button for button in self._model.buttons}

    def pick(self, prompt: str, answer: Callable[[Pick], object], cancel: Callable[[], object] | None = None) -> None:
        """Ask the player to click in the scene. The click does not reach the game."""
        cancel = None if cancel is None else checks.handler("cancel", cancel)
        self._model.ask(Question(str(prompt), checks.handler("an answer", answer), cancel))

    def cancel_pick(self) -> None:
        self._model.ask(None)

    def notify(self, title: str, text: str = "", seconds: float = 6) -> None:
        """Show a notice beside the panel."""
        self._model.notify(str(title), str(text), checks.span("seconds", seconds))

    @property
    def notices(self) -> list[str]:
        return [f"{notice.title}: {notice.text}".removesuffix(": ") for notice in self._model.notices]

    @property
    def target(self) -> Any:
        """The avatar, item or point that the player has picked, or None."""
        return self._model.moods.target

    @property
    def typing(self) -> bool:
        return self._model.chat.active or self._model.entry is not None

    @property
    def dock(self) -> Corner:
        return self._model.dock

    @dock.setter
    def dock(self, corner: Corner) -> None:
        checks.choice("corner", corner, CORNERS)
        self._model.profile.dock, self._view.stale = corner, True

    @property
    def collapsed(self) -> bool:
        return self._model.profile.collapsed

    @collapsed.setter
    def collapsed(self, collapsed: bool) -> None:
        self._model.profile.collapsed, self._view.stale = checks.flag("collapsed", collapsed), True

    @property
    def rect(self) -> tuple[int, int, int, int]:
        """The panel's left, top, right and bottom, in the window's pixels."""
        return self._view.rect

    @property
    def free_span(self) -> tuple[float, float]:
        """Where the part of the window beside the panel begins and ends, as shares of its width."""
        if not self._awake or self.collapsed:
            return 0.0, 1.0
        left, _, right, _ = (pixels / max(self._view.window[0], 1) for pixels in self.rect)
        return (right, 1.0) if self.dock.endswith("left") else (0.0, left)

    def locate(self, name: str, along: float = 0.5) -> tuple[int, int]:
        """The pixel at the middle of a control such as "mood:happy", or at a share of the way `along` it.

        The panel unfolds, turns to the page and scrolls as it must.
        """
        if not self._awake:
            raise AltiverseError("the Mirror is not on show")
        name, along = checks.text("a control's name", name), checks.number("along", along, 0, 1)
        self._view.reveal(self._bring_up(name))
        self._refresh()
        left, top, right, bottom = self._view.rect_of(self._bring_up(name))
        return min(int(left + (right - left) * along), right - 1), (top + bottom) // 2

    def _bring_up(self, name: str) -> Control:
        model, view, known = self._model, self._view, set()
        if name.startswith(("mood:", "saved_mix:")):
            model.shows_mixes = name.startswith("saved")
        before = model.profile.collapsed, model.page, model.opened
        mood = name.partition(":")[2].partition("/")[0]
        opened = mood if "/" in name and mood in model.library.moods else model.opened
        for state in (before, *((False, page, opened) for page in (model.page, *pages_of(model))), before):
            (model.profile.collapsed, model.page, model.opened), view.stale = state, True
            view.lay_out(model)
            if control := view.find(name):
                return control
            known |= {control.name for control in view.controls}
        raise unknown("control", name, known)

    def save(self) -> None:
        """Write the profile now, if it has changed. This happens by itself a moment after each change."""
        if not (self.avatar.removed or self.avatar.remote):
            self._model.saved.note()
        self._save(PATIENCE)

    def _save(self, patience: float) -> None:
        if self._file and self._saved != self._model.profile:
            if self._file.save(self._model.profile, patience):
                self._saved = copy.copy(self._model.profile)
            else:
                self._retry_at = time.monotonic() + _RETRY
            self._report()

    def _close(self) -> None:
        """Save, and take the panel away. This happens by itself when the avatar is removed or the Stage ends."""
        self._input.let_go()
        self._model.gestures.stop()
        self.save()
        if not self._file or self._saved == self._model.profile:  # or else there is a last try at exit
            atexit.unregister(self.save)
        input_filter().listeners.remove(self._input)
        self.stage.world.off(SpaceEntered, self._enter_space)
        self._model.log.close()
        self._end_attacks()
        self._view.close()
        self.stage.captions.span = (0.0, 1.0)
        self.stage.on_close[:] = [call for call in self.stage.on_close if call != self.close]
        self.stage.after_step[:] = [call for call in self.stage.after_step if call != self._close_unseen_microphone]

    def _close_unseen_microphone(self, _: float) -> None:
        """Ursina calls nothing of an Entity whose parent is switched off."""
        if self._model.voice_chat.microphone.live and not (self._awake and not self.is_hidden()):
            self._model.voice_chat.stop()

    def on_disable(self) -> None:
        if hasattr(self, "_input") and not self.closed:
            self._input.let_go()
            self._view.close_portrait()
            self.stage.captions.span = (0.0, 1.0)

    @property
    def _awake(self) -> bool:
        gone = self.closed or self.avatar.removed or self.avatar.remote
        return not gone and application.base.win is not None and self.enabled and not self.has_disabled_ancestor()

    def update(self) -> None:
        self.stage.captions.span = self.free_span
        if not self._awake:
            if self.avatar.removed or self.avatar.remote:
                self.close()
            return
        model, now = self._model, time.monotonic()
        for notice in model.notices:
            notice.seconds -= min(now - self._updated, 0.25)  # a slow start does not use up a notice's time
        model.notices, self._updated = [notice for notice in model.notices if notice.seconds > 0], now
        if self._revision != model.library.revision:
            self._revision, self._view.stale = model.library.revision, True
            model.preferences.follow_packs()
        model.gestures.update()
        model.voice_chat.update(lists_devices=model.shows("voice"))
        if self._view.stale or now - self._glanced > _GLANCE:
            model.note_recorders()
            seen, self._seen, self._glanced = self._seen, model.outside_state(), now
            self._view.stale |= seen != self._seen
            model.saved.note()
        self._input.update()
        if now - self._input.acted > _QUIET:
            if now >= self._retry_at:
                self._save(patience=0)  # a frame does not wait for another game
            self._make_an_icon()
        self._refresh()

    def _refresh(self) -> None:
        view, panel_input = self._view, self._input
        view.lay_out(self._model)
        if (shown := ([sheet.form for sheet in view.sheets], panel_input.states)) != self._painted:
            self._painted = shown
            for sheet in view.sheets:
                sheet.paint(panel_input.state_of)
        view.show_tooltip(view.find(panel_input.explained))

    def _make_an_icon(self) -> None:
        with contextlib.suppress(CannotDrawNow):
            self._view.stale |= self._model.faces.make_one(self._view.moods_shown, round(ICON * self._view.scale))

    def _enter_space(self, event: SpaceEntered) -> None:
        self._model.enter_space(event.space, event.forced)

    def _report(self) -> None:
        while self._file and self._file.reports:
            log.warning("%s", report := self._file.reports.pop(0))
            self._model.notify("Profile", report, 30)


def _check(stage: Stage, avatar: Avatar, dock: str, keys: Mapping[str, str | None]) -> None:
    if not isinstance(stage, Stage):
        raise AltiverseError(f"a Mirror takes a Stage and then an avatar, not {stage!r:.80}")
    if not isinstance(avatar, Avatar) or avatar not in stage.world.avatars or avatar.remote:
        raise AltiverseError(f"{avatar!r:.80} is not one of the player's own avatars in this Stage's world")
    checks.choice("corner", dock, CORNERS)
    if not isinstance(keys, Mapping):
        raise AltiverseError(f"keys must map actions to keys, not {keys!r:.80}")
    for action, key in keys.items():
        checks.optional(checks.text)(f"the key for {checks.choice('action', action, KEYS)}", key)
