"""Warns of keys that a definition accepts, but that do nothing where they stand."""

import difflib
from collections.abc import Iterator

from altiverse.library.catalogue import Catalogue
from altiverse.library.machines import IDLE, MACHINE_KINDS, Program
from altiverse.library.packs import File
from altiverse.library.schema.actions import Do, GestureCall, as_list, as_weights
from altiverse.library.schema.channels import CUES, GAIT, POSE_SLOTS, STYLE
from altiverse.library.schema.gestures import Gesture
from altiverse.library.schema.items import ItemKind, ItemPart, Trigger
from altiverse.library.schema.noticing import OCCASIONS
from altiverse.library.schema.poses import Body
from altiverse.library.schema.senses import SENSES, TRAITS, ready_made
from hfusm.definition.conversion import convert
from hfusm.definition.reader import Node
from hfusm.problems import Problem, Problems, quoted, suggest
from hfusm.statechart import State
from skeleton.core.humanoid import BONES, OPPOSITE

KeyPath = tuple[str | int, ...]
_CARRYING = ("carry_left", "carry_right", "carry_both")
_LASTING = ("face", "pose", "gait", "cues", "gaze")
_AIMED = ("walk_to", "reach", "grab", "use", "answer")
_LEGS = ("hips", "leftUpperLeg", "leftLowerLeg", "leftFoot", "rightUpperLeg", "rightLowerLeg", "rightFoot")
_ARMS = {
    side: tuple(bone for bone in BONES[BONES.index("leftShoulder") :] if bone.startswith(side))
    for side in ("left", "right")
}
# The bones that each word of a pose can move.
_BONES = {
    **dict.fromkeys(("stance", "crouch", "hop", "seat", "knees", "hips", "feet"), _LEGS),
    **dict.fromkeys(("shrug", "hunch"), ("leftShoulder", "rightShoulder")),
    **_ARMS,
    "hands": _ARMS["left"] + _ARMS["right"],
    "weight": (*_LEGS, "spine", "chest", "upperChest", "neck", "head"),
    "spine": ("spine", "chest", "upperChest"),
    "head": ("neck", "head"),
    "left_foot": _LEGS[1:4],
    "right_foot": _LEGS[4:],
}


def program_in(catalogue: Catalogue, file: File) -> Program | None:
    """The file's machine, or as much of it as is sound."""
    return catalogue.programs.get(file.kind, {}).get(file.name) or catalogue.drafts.get(file.kind, {}).get(file.name)


def dead_keys(catalogue: Catalogue, file: File) -> list[Problem]:
    node = catalogue.sources[file.kind][file.name].node
    if node is None:
        return []
    audit = _Audit(catalogue, file, node)
    if script := program_in(catalogue, file):
        audit.machine(script)
    elif file.kind == "items":
        audit.item()
    elif file.name in getattr(catalogue, file.kind):
        {
            "gestures": audit.gesture,
            "pairs": audit.pair,
            "poses": audit.pose,
            "looks": audit.look,
            "personalities": audit.personality,
            "expressions": audit.expression,
        }.get(file.kind, lambda: None)()
    return audit.problems.all


class _Audit:
    def __init__(self, catalogue: Catalogue, file: File, node: Node) -> None:
        self.catalogue, self.file, self.node = catalogue, file, node
        self.problems = Problems()
        named = (*catalogue.programs.values(), *catalogue.drafts.values())
        self.programs = [program for programs in named for program in programs.values()]
        self.machines = [program.machine for program in self.programs]
        # What an error has hidden may be the very thing that listens or reads.
        sources = (source for kind in MACHINE_KINDS for source in catalogue.sources[kind].values())
        is_read = all(program_in(catalogue, s.file) or (s.node and not s.node.get("states")) for s in sources)
        self.is_whole = is_read and not any(state.faulty for machine in self.machines for state in machine.states)
        self.is_sound = not catalogue.problems.error_count

    def own(self, *path: str | int) -> Node | None:
        """What this very file writes there. What it only inherits is not its fault."""
        node = self.find(*path)
        return node if node and node.value is not False and node.mark.file == str(self.file.path) else None

    def find(self, *path: str | int) -> Node | None:
        node = self.node.at(*path)
        return None if node is self.node.at(*path[:-1]) or node.value is None else node

    def dead(self, path: KeyPath, reason: str) -> None:
        if node := self.own(*path):
            self.problems.warn(node.key_mark, f"{quoted(path[-1])} has no effect {reason}")

    def warn(self, path: KeyPath, message: str) -> None:
        self.problems.warn(self.node.at(*path).mark, message)

    def event(self, path: KeyPath, event: str) -> None:
        heard = {event for machine in self.machines for event in machine.events}
        if self.is_whole and event and event not in heard:
            self.warn(path, f"no transition listens for the event {quoted(event)}{suggest(event, heard)}")

    # Moods and compound gestures

    def machine(self, script: Program) -> None:
        states = script.machine.states
        for name in script.machine.inputs:
            if ready_made(name, self.catalogue.sources["moods"], self.catalogue.traits):
                self.dead(("inputs", name, "default"), f"on the sense {quoted(name)}, which always has a value")
        for state, do in zip(states, script.does, strict=True):
            path = _path_of(state)
            self._transitions(script, state, path)
            if not state.children and state.faulty:
                pass  # its "states" may be what is misspelt
            elif not state.children and state.mode != "blend":
                self.dead((*path, "mode"), 'without "states" beside it')
            if not state.faulty and not self._fades(states, state):
                self.dead((*path, "fade"), "here: no state inherits it, and it does not ease the top level or a flow")
            if do:
                self._do(script, state, do, (*path, "do"))
        if script.kind != "gestures" or script.name not in self.catalogue.compounds:
            return
        if script.name in _CARRYING:
            held = f"in {script.name}, of which only the top level's {', '.join(_LASTING)} are shown"
            for path in [("states",), *(("do", key) for key in Do.__struct_fields__ if key not in _LASTING)]:
                self.dead(path, held)
        elif not any(state.awaits or (state.children and state.mode != "blend") for state in states):
            brief = 'unless the gesture is held, as it ends at once: put it in a "sequence", in a state with a duration'
            for state in states:
                for key in _LASTING:
                    self.dead((*_path_of(state), "do", key), brief)

    def _transitions(self, script: Program, state: State, path: KeyPath) -> None:
        written = self.node.at(*path, "transitions").value if state.transitions else None
        for index, node in enumerate(written if isinstance(written, list) else ()):
            on, place = node.at("on"), (*path, "transitions", index, "on")
            if on.get("meant") and not (on.get("heard") or on.get("gesture")):
                self.dead((*place, "meant"), 'without "heard" or "gesture"')
            # Older files mean an event of the game's by such a name.
            is_recent = script.notices or any(do and (do.add or do.target or do.induce) for do in script.does)
            if on.text in OCCASIONS and is_recent and on.text not in self._sent():
                self.warn(place, f"only the game can send {quoted(on.text)}; to notice it, write {{{on.text}: true}}")

    def _sent(self) -> set[str | None]:
        triggers = (trigger for item in self.catalogue.items.values() for trigger in item.triggers)
        states = (state for machine in self.machines for state in machine.states)
        return {*(trigger.send for trigger in triggers), *(event for state in states for event in state.sends)}

    def _fades(self, states: list[State], state: State) -> bool:
        """Whether the state's `fade` eases it, or a state that inherits it."""
        heirs = [state]
        for heir in heirs:
            if heir.index and states[heir.parent].mode != "flow":
                return True
            heirs += [states[child] for child in heir.children if not self.find(*_path_of(states[child]), "fade")]
        return False

    def _do(self, script: Program, state: State, do: Do, path: KeyPath) -> None:
        for event in as_list(do.send):
            self.event((*path, "send"), event)
        if not state.index:
            self.dead((*path, "answer"), "at the top level: put it in a state")
        is_aimless = script.kind == "temperaments" or (script.is_mood and script.name == IDLE)
        if is_aimless and not any(other and other.target for other in script.does):
            for key in _AIMED:
                if getattr(do, key) != "none":
                    self.dead((*path, key), f'in {script.name}, which never has a target unless a state sets "target"')
        if script.kind == "temperaments" and do.mood == IDLE:
            self.dead((*path, "mood"), "in a temperament, whose moods end with their states")
        if isinstance(do.mood, dict):
            self.dead((*path, "mood", IDLE), 'among levels, as it takes whatever the others leave; write "mood: idle"')
        if len(as_weights(do.pose)) > POSE_SLOTS:
            self.warn((*path, "pose"), f"only the strongest {POSE_SLOTS} poses are held at once")
        for key, asked, dials in (("gait", do.gait, GAIT), ("cues", do.cues, CUES), ("style", do.style, STYLE)):
            for name, amount in asked.items():
                low, high = dials[name].low, dials[name].high
                if isinstance(amount, float) and not low <= amount <= high and self.own(*path, key, name):
                    self.warn((*path, key, name), f"{quoted(name)} stops at the ends of its range, {low:g} to {high:g}")
        name = do.gesture.name if isinstance(do.gesture, GestureCall) else ""
        if name in self.catalogue.compounds and not any(inner.gesture for inner in self.catalogue.does_of(name)):
            for key in ("speed", "layer", "mirror", "style"):
                self.dead((*path, "gesture", key), f"on {quoted(name)}, which plays no key poses or clips")

    # Poses, and gestures of keys or of a clip

    def pose(self) -> None:
        self._body((), self.catalogue.poses[self.file.name])

    def _body(self, path: KeyPath, body: Body) -> None:
        if body.seat is not None:
            for words in ("crouch", "hips move forward", "hips move back"):
                self.dead((*path, *words.split()), 'beside "seat", which places the hips')
        for both, sides in (("hands", ("left", "right")), ("feet", ("left_foot", "right_foot"))):
            shared = self.find(*path, both)
            for word, said in shared.mapping.items() if shared else ():
                overruling = [self.find(*path, side, word) for side in sides]
                if all(other and other.mapping.keys() >= said.mapping.keys() for other in overruling):
                    self.dead((*path, both, word), f'here, as "{sides[0]}" and "{sides[1]}" both overrule it')

    def pair(self) -> None:
        pair = self.catalogue.pairs[self.file.name]
        for name, gesture in (("lead", pair.lead), ("partner", pair.partner)):
            if gesture:
                part = _Audit(self.catalogue, self.file, self.node.at(name))
                part.problems = self.problems
                part.gesture(gesture)
                for key in ("keywords", "aim", "step", *(() if pair.follow else ("sustain",))):
                    part.dead((key,), "in a part of this pair")
        for index, contact in enumerate(pair.contacts):
            if not contact.bounce:
                self.dead(("contacts", index, "rate"), 'without "bounce"')

    def gesture(self, gesture: Gesture | None = None) -> None:
        gesture = gesture or self.catalogue.gestures[self.file.name]
        length = gesture.length if gesture.clip is None else self.catalogue.clips[gesture.clip].duration
        if gesture.clip is None:
            self._keys(gesture)
        else:
            self._clip(gesture, gesture.clip, length)
        if gesture.step in ("forward", "back") and self._moves_legs(gesture):
            self.dead(("step",), "on a gesture that moves the legs itself")
        if gesture.fade_in + gesture.fade_out > length + 1e-6:
            for key in filter(self.own, ("fade_in", "fade_out")):
                self.warn((key,), f"the two fades are cut short, to fit into the gesture's {length:.3g} s")

    def _moves_legs(self, gesture: Gesture) -> bool:
        layer = self.catalogue.layers.get(gesture.layer)
        if layer is None or not layer.mask()[BONES.index("leftUpperLeg")]:
            return False
        return gesture.clip is not None or any("leftUpperLeg" in bones for _, bones in self._words(gesture))

    def _clip(self, gesture: Gesture, name: str, length: float) -> None:
        from skeleton.blend.root_rotation import turn_of  # it brings numba, as loading the clip has

        clip, lasts = self.catalogue.clips[name], f"but the clip lasts {length:.3g} s"
        end = length + 0.5 / clip.fps
        for marker, time in gesture.markers.items():
            if time > end:
                self.warn(("markers", marker), f"marker {quoted(marker)} is at {time:g} s, {lasts}")
        if gesture.sustain and gesture.sustain[1] > end:
            self.warn(("sustain",), f'"sustain" ends at {gesture.sustain[1]:g} s, {lasts}')
        self.dead(("looseness",), "on a clip, which plays as it was recorded")
        if clip.travel is None and turn_of(clip) is None:
            self.dead(("root_motion",), "on this clip, which neither travels nor turns")
        layer = self.catalogue.layers.get(gesture.layer)
        moved = clip.mask[OPPOSITE] if gesture.mirror else clip.mask
        if layer and clip.muscles is None and not (moved * layer.mask()).any():
            self.warn(("layer",), f"the layer {quoted(gesture.layer)} has none of the bones that the clip moves")

    def _keys(self, gesture: Gesture) -> None:
        for index, key in enumerate(gesture.keys):
            self._body(("keys", index), key)
            if key.time < 0.005:
                for word in ("ease", "windup"):
                    self.dead(("keys", index, word), "on a key at 0 s, to which nothing leads")
        if (layer := self.catalogue.layers.get(gesture.layer)) is None:
            return
        mask = layer.mask()[OPPOSITE] if gesture.mirror else layer.mask()
        moved = {bone for bone, weight in zip(BONES, mask, strict=False) if weight}
        said = list(self._words(gesture))
        masked = [path for path, bones in said if moved.isdisjoint(bones)]
        reason = f"on the layer {quoted(gesture.layer)}, which does not move that part"
        reason += ' once "mirror" has exchanged the sides' if gesture.mirror else ""
        for path in masked:
            self.dead(path, reason)
        # To narrow an inherited gesture by its layer is fine, unless nothing is left or a mirror leaves the layer.
        is_lopsided = self.own("mirror") and not self.own("layer") and (mask != layer.mask()).any()
        if masked and not self.own(*masked[0]) and (len(masked) == len(said) or is_lopsided):
            message = f"the inherited {quoted(masked[0][-1])} has no effect {reason}"
            self.warn(("layer",) if self.own("layer") else ("mirror",), message)

    def _words(self, gesture: Gesture) -> Iterator[tuple[KeyPath, tuple[str, ...]]]:
        """Where the gesture speaks of a part of the body, and the bones of that part."""
        for group, bodies in (("keys", gesture.keys), ("oscillate", gesture.oscillate)):
            for index, body in enumerate(bodies):
                yield from (((group, index, w), bones) for w, bones in _BONES.items() if getattr(body, w) is not None)
        for index, key in enumerate(gesture.keys):
            if pose := self.catalogue.poses.get(key.pose or ""):
                bones = [bone for word, bones in _BONES.items() if getattr(pose, word) is not None for bone in bones]
                if pose.mirror:
                    bones = [BONES[OPPOSITE[BONES.index(bone)]] for bone in bones]
                yield from [(("keys", index, "pose"), tuple(bones))] if bones else []

    # Items

    def item(self) -> None:
        item = self.catalogue.items.get(self.file.name) or self.catalogue.salvaged(self.node, ItemKind)
        if item is None:
            return
        if not item.portable:
            self.dead(("hands",), "on an item that is not portable")
        for index, part in enumerate(item.parts):
            if not self._is_sound(ItemPart, "parts", index):
                continue
            if part.shape != "box":
                self.dead(("parts", index, "round"), f"on a {part.shape}: only a box has edges")
            if not (part.at[0] or part.turn[1] or part.turn[2]):
                self.dead(("parts", index, "mirror"), "at x = 0, where the second part lies on the first")
        waits = self.is_sound and (item.swing or any(trigger.on == "use" for trigger in item.triggers))
        if waits and item.use in self.catalogue.compounds and not any(d.use for d in self.catalogue.does_of(item.use)):
            self.warn(("use",), f'{quoted(item.use)} has no step "use: true", so it never works the item')
        for index, trigger in enumerate(item.triggers):
            if self._is_sound(Trigger, "triggers", index):
                self._trigger(("triggers", index), trigger, item)

    def _is_sound(self, shape: type, *path: str | int) -> bool:
        return self.is_sound or convert(self.node.at(*path), shape, Problems()) is not None

    def _trigger(self, path: KeyPath, trigger: Trigger, item: ItemKind) -> None:
        on, in_hand = f'with "on: {trigger.on}"', trigger.on in ("pick_up", "give", "held", "worn", "drop")
        changes = trigger.add or trigger.set or trigger.toggle or trigger.sound or trigger.wear or trigger.consume
        if in_hand and not item.portable:
            self.warn((*path, "on"), "this trigger never fires, as the item is not portable")
        if in_hand or trigger.on == "touch" or (trigger.on == "use" and not trigger.falloff):
            self.dead((*path, "radius"), on)
        if trigger.falloff and not trigger.induce:
            self.dead((*path, "falloff"), 'without "induce"')
        elif trigger.falloff and in_hand:
            self.dead((*path, "falloff"), f"{on}, as the item is in the hand")
        elif trigger.falloff and trigger.on == "touch":
            self.dead((*path, "falloff"), on)
        elif trigger.falloff and trigger.on == "leave":
            self.warn((*path, "falloff"), f'"falloff" always takes its whole share {on}; lower "level" instead')
        if trigger.repeat and trigger.on in ("leave", "use", "drop", "touch"):
            self.dead((*path, "repeat"), f"{on}, which is over at once")
        elif trigger.repeat and not (trigger.induce or trigger.gesture or trigger.send or changes):
            self.dead((*path, "repeat"), 'without "induce", "gesture", "send" or "add"')
        elif 0 < trigger.repeat < max(trigger.cooldown, 0.1):
            limit = f"its cooldown of {trigger.cooldown:g} s" if trigger.cooldown > 0.1 else "0.1 s"
            self.warn((*path, "repeat"), f'"repeat" cannot come sooner than {limit}')
        for key in ("repeat", "cooldown") if trigger.consume else ():
            if getattr(trigger, key):
                self.dead((*path, key), 'beside "consume", as the item is gone')
        if trigger.wear and (trigger.on == "worn" or (trigger.when or "").strip() == "worn"):
            self.dead((*path, "wear"), "while the item is worn: it is never taken from whoever has it")
        if trigger.send:
            self.event((*path, "send"), trigger.send)
        if trigger.induce:
            self._variables((*path, "induce", "set"), trigger.induce.set)

    def _variables(self, path: KeyPath, variables: dict[str, float]) -> None:
        """A game may read any variable, so only one that nearly names another is doubted."""
        read = {"speed", *(name for machine in self.machines for name in machine.inputs)}
        for name in variables.keys() - read if self.is_whole else ():
            if near := difflib.get_close_matches(name, read, 1, 0.8):
                message = f"no mood reads the variable {quoted(name)}; did you mean {quoted(near[0])}?"
                self.problems.warn(self.node.at(*path, name).key_mark, message)
        if not 0 <= variables.get("speed", 1) <= 10:
            self.warn((*path, "speed"), '"speed" stops at the ends of its range, 0 to 10')

    # The small kinds

    def look(self) -> None:
        if not self.catalogue.looks[self.file.name].lipstick:
            self.dead(("lipstick_colour",), 'while "lipstick" is 0')

    def expression(self) -> None:
        muscles = self.catalogue.expressions[self.file.name].muscles
        for name in muscles:
            if {f"{name}Left", f"{name}Right"} <= muscles.keys():
                self.dead(("muscles", name), "here, as both sides have weights of their own")

    def personality(self) -> None:
        """A game may read any trait, so only one that nearly names another is doubted."""
        read = {*TRAITS, *(name for machine in self.machines for name in machine.inputs)}
        for name in self.catalogue.personalities[self.file.name].traits:
            mark = self.node.at("traits", name).key_mark
            if name in SENSES:
                self.problems.warn(mark, f"{quoted(name)} is a sense, and as a trait it is held fixed for every avatar")
            elif self.is_whole and name not in read and (near := difflib.get_close_matches(name, read, 1, 0.8)):
                self.problems.warn(mark, f"no mood reads the trait {quoted(name)}; did you mean {quoted(near[0])}?")


def _path_of(state: State) -> KeyPath:
    return tuple(step for name in state.path.split("/") if name for step in ("states", name))
