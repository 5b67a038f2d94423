"""Turns clicks and keys into presses of controls, and knows which control is hovered, pressed and focused."""

import math
import time
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

from panda3d.core import ConfigVariableBool
from ursina import application, mouse, scene, window

from altiverse.engine.input.controller import PlayerController, text_field_has_focus
from altiverse.engine.stage import mouse_is_on_ui
from altiverse.engine.widgets import painters
from altiverse.engine.widgets.layout import Action, Control, Rect
from altiverse.engine.widgets.pen import ControlState
from altiverse.errors import AltiverseError, log
from ui_mirror.input_filter import input_filter, pointer
from ui_mirror.model.chat_line import read_clipboard, write_clipboard
from ui_mirror.model.gestures import SLOTS
from ui_mirror.model.panel_state import PanelState
from ui_mirror.model.text_entry import TextEntry
from ui_mirror.picking import pick_at, thing_at
from ui_mirror.view import PanelView

_ARROWS = {"left arrow": (-1, 0), "right arrow": (1, 0), "up arrow": (0, -1), "down arrow": (0, 1)}
_SHOWS_UNFINISHED = ConfigVariableBool("ime-aware", False)  # whether Windows hands us an input method's text
_TIP_DELAY = 0.5  # seconds
_WALKING_KEYS = {*"wasd", "space", "shift", "left shift", "right shift"}  # in nearly every game
_CONTROLLER_KEYS = {*"cevpq"}  # the rest of the PlayerController's
_STILL = 5  # pixels within which a press and its release are a click, and not a drag


class PanelInput:
    def __init__(self, model: PanelState, view: PanelView, awake: Callable[[], bool]) -> None:
        self.model, self._view, self._awake = model, view, awake
        self.hovered: str | None = None
        self.focused: str | None = None  # None while the arrows and Enter are the game's
        self.acted = 0.0  # when the player last did something here
        self._pressed: dict[str, tuple[str, Action | None]] = {}  # by key: the control, and what its release does
        self._attended = 0.0  # since when one control has been hovered or focused
        self._last_focus: str | None = None
        self._field: str | None = None  # the control that `model.entry` is shown in
        self._was_aware: bool | None = None  # the game's own setting, while one of our fields has the keyboard
        self._freed = False  # whether we unlocked the mouse, and must lock it again
        self._scene_press: tuple[float, float] | None = None  # where the button went down in the scene
        self._clicked: tuple[float, float] | None = None
        self._had_focus = False  # the window

    def state_of(self, control: Control) -> ControlState:
        if not control.name or not (control.focusable or control.drag):
            return ControlState()
        pressed = any(name == control.name for name, _ in self._pressed.values())
        return ControlState(control.name == self.hovered, pressed, control.name == self.focused)

    @property
    def states(self) -> object:
        return self.hovered, self.focused, list(self._pressed)

    @property
    def explained(self) -> str | None:
        """The control whose tooltip is due."""
        due = not self._pressed and time.monotonic() - max(self._attended, self.acted) > _TIP_DELAY
        return (self.focused or self.hovered) if due else None

    def update(self) -> None:
        self._attend_to_input_method()
        had_focus, self._had_focus = self._had_focus, _window_has_focus()
        if had_focus > self._had_focus or (self.model.voice_chat.microphone.live and self._is_typing):
            self.model.voice_chat.release()  # the key's own release may go to another window
        entry, clicked, self._clicked = self.model.entry, self._clicked, None
        if clicked and not mouse_is_on_ui():  # which Ursina knows only now, if the mouse moved in the same frame
            self._do(lambda: self.model.click_on(thing_at(self.model.stage, clicked), clicked))
        if entry and not self._view.stale and not self._view.find(self._field):  # its card or its page has gone
            self.model.edit(None)
        if self._scene_press and math.dist(self._scene_press, self._pointer() or (-99, -99)) > _STILL:
            self._scene_press = None
        if "left mouse down" in self._pressed:
            self._drag(self._pressed["left mouse down"][0])
            return
        control = self._view.control_at(self._pointer())
        if (name := control.name if control else None) != self.hovered:
            self.hovered, self._attended = name, time.monotonic()

    def let_go(self) -> None:
        """Hand everything back to the game."""
        for key in list(self._pressed):
            self.key_up(key)
        self.model.voice_chat.stop()
        self.model.close_chat()
        self.model.close_popup()
        self._leave()
        self._attend_to_input_method()

    @property
    def _is_typing(self) -> bool:
        return self.model.stage.keyboard_owner is not None or text_field_has_focus()

    def _attend_to_input_method(self) -> None:
        is_typing = self.model.chat.active or self.model.entry is not None
        if is_typing and self._was_aware is None:
            self._was_aware, _SHOWS_UNFINISHED.value = _SHOWS_UNFINISHED.value, True
        elif not is_typing and self._was_aware is not None:
            self._was_aware, _SHOWS_UNFINISHED.value = None, self._was_aware

    # What the gate calls

    def key_down(self, key: str, repeated: bool) -> bool:
        if not self._awake():
            return False
        self._view.lay_out(self.model)
        is_click = key.startswith(("left mouse", "right mouse", "scroll"))
        if self.model.voice_chat.choosing_key and not (is_click or repeated or self._is_typing):
            self._do(partial(self._choose_talk_key, key))
            return True
        if key == self.model.voice_chat.key and not (repeated or self._is_typing or key in self._keys_in_use()):
            self._do(partial(self.model.voice_chat.press_key, bool(self.model.world.connection or self.model.menu)))
        if "mouse" in key or key.startswith("scroll"):
            return not repeated and self._click(key)
        if self.model.entry:
            self._do(partial(self._fill_in, self.model.entry, key, repeated))
            return not key.startswith("gamepad")
        if self.model.chat.active:
            self._do(partial(self._type, key, repeated))
            return not key.startswith("gamepad")
        if self._is_typing:
            return False
        return self._navigate(key, repeated) or (not repeated and (self._hot_key(key) or self._offer(key)))

    def key_up(self, key: str) -> None:
        if key == self.model.voice_chat.key:
            self.model.voice_chat.release()
        if key == "left mouse down" and (start := self._scene_press):
            self._scene_press, end = None, self._pointer()
            self._clicked = end if end and math.dist(start, end) <= _STILL else None
        if key in self._pressed:
            name, release = self._pressed.pop(key)
            if not self.model.me.removed:
                if key == "left mouse down":
                    self._drag(name)
                self._do(release)

    def shortcut(self, letter: str) -> None:
        chat = self.model.entry or self.model.chat
        if chat.active:
            copy = self.model.log.copy if chat is self.model.chat else None
            copy = partial(write_clipboard, chat.selected) if chat.selected else copy
            self._do({"v": lambda: chat.insert(read_clipboard()), "a": chat.select_all, "c": copy}.get(letter))

    def composing(self, text: str) -> None:
        for line in filter(None, (self.model.entry, self.model.chat)):
            line.unfinished, self._view.stale = text * line.active, True

    def typed(self, character: str) -> bool:
        line = self.model.entry or self.model.chat
        if character == " " and "space" in self._pressed:  # which has just pressed a field
            return True
        if line.active and unicodedata.category(character) != "Cc":
            self._do(partial(line.insert, character))
        return line.active or (character == " " and self.focused is not None)

    # The mouse

    def _pointer(self) -> tuple[float, float] | None:
        return None if mouse.locked else pointer()

    def _click(self, key: str) -> bool:
        point = self._pointer()
        sheet, control = self._view.sheet_at(point), self._view.control_at(point)
        if key.startswith("scroll"):
            if sheet and point and (scroller := sheet.scroller_at(point)):
                self._do(partial(scroller.go_to, scroller.offset + scroller.notch * (-1 if key == "scroll up" else 1)))
            return sheet is not None
        if sheet is not self._view.log:
            self.model.close_chat()
        self.model.edit(None)
        self.focused, self._view.stale = None, True
        if sheet is None:
            return self._click_scene(key, point)
        if control and key == "left mouse down":
            self._press(key, control)
            self._drag(control.name)
        elif control and key == "right mouse down":
            self._do(control.other)
        return True

    def _click_scene(self, key: str, point: tuple[float, float] | None) -> bool:
        if self.model.question:
            width, height = self._view.window
            if key == "left mouse down":
                self._do(lambda: self.model.answer(pick_at(self.model.stage, point or (width / 2, height / 2))))
            else:
                self._do(partial(self.model.ask, None))
            return True
        self.model.close_popup()
        is_taken = any(button.on and button.on_input for button in self.model.buttons)  # as in attack mode
        self._scene_press = point if key == "left mouse down" and not (is_taken or self._freed) else None
        return self._leave() or self._offer(key)

    def _press(self, key: str, control: Control) -> None:
        self._pressed[key] = (control.name, control.release)
        self._do(control.press)
        self._field = "search_text" if control.name == "search" else control.name

    def _drag(self, name: str) -> None:
        control, point = self._view.find(name), self._pointer()
        if control and control.drag and point:
            left, top, right, bottom = self._view.rect_of(control)
            self._do(partial(control.drag, (point[0] - left) / (right - left), (point[1] - top) / (bottom - top)))

    # The keyboard

    def _type(self, key: str, repeated: bool) -> None:
        if key == "enter" and not repeated:
            self.model.send_chat()
        elif key in ("escape", "tab"):
            self.model.close_chat()
        elif key in ("page up", "page down"):
            scroller = self.model.log.scroller
            scroller.go_to(scroller.offset + scroller.height * (-0.8 if key == "page up" else 0.8))
        elif key == "backspace" and not (repeated or self.model.chat.text or self.model.chat.unfinished):
            self.model.whisper_to(None)
        else:
            self.model.chat.edit(key, input_filter().shift, input_filter().control)

    def _fill_in(self, entry: TextEntry, key: str, repeated: bool) -> None:
        if key not in ("enter", "escape", "tab"):
            entry.edit(key, input_filter().shift, input_filter().control)
        elif not repeated:
            self.model.edit(None)
            if key == "tab":
                self._focus(self._in_turn(self._view.find(self._field), key))
                if (control := self._view.find(self.focused)) and control.paint is painters.text_field:
                    self._press(key, control)
            elif key == "enter" and entry.done:
                entry.done()

    def _escape(self) -> bool:
        """Backs out of one thing. With nothing to back out of, it opens the menu."""
        model = self.model
        if model.popup:
            self._do(model.close_popup)
            self._leave()
        elif model.question:
            self._do(partial(model.ask, None))
        elif not self._leave():
            if model.menu is None:
                return False
            self._free_mouse()
            self._do(partial(setattr, model, "popup", model.menu))
        return True

    def _navigate(self, key: str, repeated: bool) -> bool:
        model, control = self.model, self._view.find(self.focused)
        if key == "escape":
            return not repeated and self._escape()
        if self.focused is None:
            if key == model.keys["focus"] and not repeated:
                self._enter()
            return key == model.keys["focus"]
        if key in ("tab", model.keys["focus"], "page up", "page down", "home", "end"):
            self._focus(self._in_turn(control, key))
        elif key in _ARROWS and control and control.step and _ARROWS[key][0]:
            self._do(partial(control.step, _ARROWS[key][0]))
        elif key in _ARROWS:
            self._focus(self._towards(control, *_ARROWS[key]) if control else self._in_turn(None, "home"))
        elif key in ("enter", "space"):
            if control and not repeated:
                self._press_by_key(key, control)
        else:
            return False
        return True

    def _press_by_key(self, key: str, control: Control) -> None:
        """The focus goes to a question that this opens, and comes back when the control is gone."""
        view, asked, popup = self._view, self.model.question, self.model.popup
        self._press(key, control)
        view.lay_out(self.model)
        if self.model.question not in (None, asked):
            self.focused = "choice:0"
        elif self.model.popup not in (None, popup):
            self.focused = "popup:close"
        elif view.find(control.name) is None:
            self._focus(view.find(self._last_focus) or view.find(f"tab:{self.model.page}") or view.find("fold"))

    def _free_mouse(self) -> None:
        if mouse.locked:
            _lock_mouse(False)
            self._freed = True

    def _enter(self) -> None:
        self._free_mouse()
        self.model.profile.collapsed, self._view.stale = False, True
        self._view.lay_out(self.model)
        places = (
            "popup:close",
            "accept",
            "voice:yes",
            "choice:0",
            self._last_focus,
            f"mood:{self.model.moods.names[0]}" if self.model.moods.names else None,
        )
        self._focus(next(filter(None, map(self._view.find, places)), None) or self._view.find(f"tab:{self.model.page}"))

    def _leave(self) -> bool:
        had = self.focused is not None or self._freed
        if self._freed:
            _lock_mouse(True)
        self.focused, self._freed = None, False
        return had

    def _focus(self, control: Control | None) -> None:
        if control is not None:
            self.focused = control.name
            if not control.name.startswith(("choice:", "popup:", "menu:", "pair:", "mark:")):
                self._last_focus = control.name
            self._attended = time.monotonic()
            self._view.reveal(control)

    def _in_turn(self, control: Control | None, key: str) -> Control:
        """The next control, the first of the next group (such as the gestures), or the very first or last."""
        order = [other for other in self._view.controls if other.focusable]
        if control is None or key in ("home", "end"):
            return order[-1 if key == "end" else 0]
        here = next(index for index, other in enumerate(order) if other is control)
        if not key.startswith("page"):
            return order[(here + (-1 if input_filter().shift else 1)) % len(order)]
        groups = [other.name.partition(":")[0] if ":" in other.name else "" for other in order]
        starts = [index for index, group in enumerate(groups) if index == 0 or group != groups[index - 1]]
        if key == "page down":
            return order[next((start for start in starts if start > here), 0)]
        return order[next((start for start in reversed(starts) if start < here), starts[-1])]

    def _towards(self, control: Control, across: int, down: int) -> Control | None:
        """The nearest control that way. Within a scrolling list its hidden rows come first."""
        view = self._view
        start = view.rect_of(control)
        others = [other for other in view.controls if other.focusable and other is not control]
        neighbours = [other for other in others if control.scroller and other.scroller is control.scroller]
        for group in (neighbours, [other for other in others if other.shown]):
            costs = ((_cost(start, view.rect_of(other), across, down), other) for other in group)
            if ahead := [(cost, other) for cost, other in costs if cost is not None]:
                return min(ahead, key=lambda entry: entry[0])[1]
        return None

    def _hot_key(self, key: str) -> bool:
        model, keys = self.model, self.model.keys
        asking = model.requests
        actions: dict[str | None, Action] = {keys["chat"]: model.open_chat, keys["fold"]: self._fold}
        if model.me.effects or model.me.caught_moods:
            actions[keys["shake_off"]] = model.me.shake_off
        if asking:
            actions |= {keys["accept"]: partial(model.accept, asking[0]), keys["decline"]: asking[0].decline}
        elif model.voice_chat.asking:
            answer = model.voice_chat.choose_mode
            actions |= {keys["accept"]: partial(answer, "push"), keys["decline"]: partial(answer, "off")}
        actions |= {button.key: button.click for button in model.buttons}
        if key in actions:
            self._do(actions[key])
        return key in actions or self._number(key)

    def _keys_in_use(self) -> set[str | None]:
        keys = (key for action, key in self.model.keys.items() if action != "talk")
        return {*keys, *SLOTS, *(button.key for button in self.model.buttons), "left mouse down", "right mouse down"}

    def _choose_talk_key(self, key: str) -> None:
        chat = self.model.voice_chat
        chat.choosing_key = False
        taken = self._keys_in_use() | _WALKING_KEYS | {*_ARROWS, "enter", "tab"}
        if key in taken or (key in _CONTROLLER_KEYS and any(isinstance(e, PlayerController) for e in scene.entities)):
            raise AltiverseError(f"{key.capitalize()} is in use. Choose another key.")
        if key != "escape":
            chat.choose_key(key)

    def _fold(self) -> None:
        self._leave()
        self.model.fold()

    def _number(self, key: str) -> bool:
        gestures = self.model.gestures
        if key not in SLOTS:
            return False
        kind, _, name = (self.focused or self.hovered or "").partition(":")
        if input_filter().control and kind == "gesture":
            self._do(partial(gestures.pin, name, key))
        elif self.model.library.can_play(name := gestures.favourites.get(key, "")):
            self._pressed[key] = (f"gesture:{name}", partial(gestures.release, name))
            self._do(partial(gestures.press, name))
        else:
            return False
        return True

    def _offer(self, key: str) -> bool:
        """To the game's buttons that are switched on, and listen."""
        listeners = [] if application.paused else [b.on_input for b in self.model.buttons if b.on and b.on_input]
        return any(self._do(partial(listener, key)) for listener in listeners)

    def _do(self, action: Action | None) -> Any:
        """Nothing that a control does may stop the game."""
        self.acted, self._view.stale = time.monotonic(), True
        try:
            return action() if action else None
        except AltiverseError as error:
            self.model.notify("That did not work", str(error))
        except Exception:
            log.exception("a control of the Mirror failed")
        return None


def _cost(start: Rect, end: Rect, across: int, down: int) -> float | None:
    """How far `end` lies that way, or None if it does not. Sideways, it must be in the same row."""
    gaps = {
        (1, 0): end[0] - start[2],
        (-1, 0): start[0] - end[2],
        (0, 1): end[1] - start[3],
        (0, -1): start[1] - end[3],
    }
    ahead = gaps[across, down]
    aside = abs(end[0] + end[2] - start[0] - start[2]) / 2 if down else abs(end[1] + end[3] - start[1] - start[3]) / 2
    if ahead < -2 or (across and aside > start[3] - start[1]):
        return None
    return ahead * 20 + aside if down else ahead + aside * 20


def _window_has_focus() -> bool:
    return application.window_type == "onscreen" and bool(application.base.win.get_properties().get_foreground())


def _lock_mouse(locked: bool) -> None:
    # Ursina asks for all of the window's properties again, which would undo the player's moving or resizing it.
    actual = application.base.win.get_properties()
    window.set_origin(actual.get_origin())
    window.set_size(actual.get_size())
    # A first-person controller turns with the mouse whether it is locked or not, unless it is switched off too.
    mouse.locked = mouse.enabled = locked
