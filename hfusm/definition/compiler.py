"""Nodes to a Machine: the shape is checked first, then the meaning of whatever has a sound shape."""

from pathlib import PurePath

from hfusm.conditions import Condition, Rule
from hfusm.definition.conversion import convert, salvage
from hfusm.definition.parser import parse_conclusions, parse_condition, parse_rule
from hfusm.definition.reader import MAX_BYTES, Node, normalised
from hfusm.definition.schema import MachineShape, RuleShape, StateShape, TransitionShape
from hfusm.definition.scope import MachineScope
from hfusm.machine import Machine
from hfusm.problems import Problems, quoted
from hfusm.statechart import Host, State, Transition

MAX_STATES = 4096
MAX_TRANSITIONS = 65_536
DEFAULT_FADE = 0.2
# The modes of a state's parent, and of the state itself, in which a key means something.
_UNDER = {
    "when": ("blend", "choose", "sequence"),
    "cooldown": ("blend", "choose", "sequence"),
    "duration": ("choose", "sequence"),
    "until": ("choose", "sequence"),
    "weight": ("choose",),
}
_WITHIN = {"loop": "sequence", "initial": "flow", "transitions": "flow"}


def compile_machine(
    node: Node, problems: Problems, host: Host | None = None, name: str | None = None
) -> Machine | None:
    """The machine that `node` defines, with `extends` already merged in, or None after reporting every error."""
    before = problems.error_count
    machine = draft_machine(node, problems, host, name)
    return machine if problems.error_count == before else None


def draft_machine(node: Node, problems: Problems, host: Host | None = None, name: str | None = None) -> Machine | None:
    """Like `compile_machine`, but one with errors keeps what is sound. That is for `find_warnings`, and cannot run."""
    before = problems.error_count
    if excess := _past_limits(node):
        problems.error(node.mark, excess)
        return None
    shape = salvage(node, host.shape if host else MachineShape, problems, {"do": host.do_keys} if host else None)
    if shape is None:
        return None
    compiler = _Compiler(node, shape, host or Host(), problems)
    rules = [compiler.rule(node.at("rules", index), rule) for index, rule in enumerate(shape.rules) if rule is not None]
    if compiler.scope.is_too_fine or compiler.transition_count > MAX_TRANSITIONS:
        return None  # and so is not analysed either
    if problems.error_count != before:
        lines = {problem.mark[:2] for problem in problems.errors}
        for state, (source, _) in zip(compiler.states, compiler.sources, strict=True):
            state.faulty = _has_error(source, lines)
    events = dict.fromkeys(move.on for state in compiler.states for move in state.transitions if move.on)
    return Machine(
        name or normalised(PurePath(node.mark.file).stem),
        compiler.scope.inputs,
        compiler.scope.outputs,
        [rule for rule in rules if rule],
        compiler.states,
        tuple(events),
        shape.label,
        shape.description,
        shape.hidden,
    )


def _has_error(state: Node, lines: set[tuple[str, int]]) -> bool:
    """Whether an error lies on a line of the state's own keys."""
    nodes = [node for key, node in state.mapping.items() if key not in ("do", "states") or not node.mapping]
    for node in nodes:
        nodes.extend(node.value if isinstance(node.value, list) else node.mapping.values())
    nodes += [] if state.mapping else [state]
    return any(node.mark[:2] in lines or node.key_mark[:2] in lines for node in nodes)


def _past_limits(root: Node) -> str | None:
    """Measured before any other work, so that the refusal is quick."""
    states, texts = [root], [root.at("rules")] if root.get("rules") else []
    for state in states:
        states.extend(state.mapping["states"].mapping.values() if state.get("states") else ())
        texts.extend(part for key in ("when", "until", "transitions") if (part := state.get(key)))
        if len(states) - 1 > MAX_STATES:
            return f"the machine has more than the limit of {MAX_STATES:,} states"
    for text in texts:
        texts.extend(text.value if isinstance(text.value, list) else text.mapping.values())
    if sum(len(text.raw) for text in texts) > MAX_BYTES:
        return "the conditions and rules are longer than the limit of 1 MB, with aliases expanded"
    return None


class _Compiler:
    def __init__(self, node: Node, shape: MachineShape, host: Host, problems: Problems) -> None:
        self.host, self.problems = host, problems
        self.scope = MachineScope(node, shape, host, problems)
        self.states: list[State] = []
        self.sources: list[tuple[Node, MachineShape | StateShape]] = []
        self.transition_count = 0
        # Every path is known before any condition is read, since a condition may name a later state.
        self.add_state(node, shape, "", None, DEFAULT_FADE)
        for state, (source, written) in zip(self.states, self.sources, strict=True):
            self.check_keys(state, source)
            self.read_do(state)
            state.when, state.until = self.condition(source.get("when")), self.condition(source.get("until"))
            if state.mode == "flow":
                self.read_flow(state, source, written)

    def add_state(
        self, node: Node, shape: MachineShape | StateShape, path: str, parent: State | None, fade: float
    ) -> None:
        fade = fade if shape.fade is None else shape.fade
        state = State(len(self.states), path, parent.index if parent else -1, node.key_mark, shape.mode)
        state.loop, state.do = shape.loop, node.get("do") if shape.do is not None else None
        state.label, state.description = shape.label, shape.description
        self.states.append(state)
        self.sources.append((node, shape))
        if parent and isinstance(shape, StateShape):
            parent.children.append(state.index)
            self.scope.add_state(path)
            state.fade = 0.0 if parent.mode == "flow" else fade
            state.weight, state.cooldown = shape.weight, shape.cooldown
            span = shape.duration if isinstance(shape.duration, list) else [shape.duration]
            if span[0] is not None and span[-1] is not None:
                state.duration = (span[0], span[-1])
            if state.duration and state.duration[0] > state.duration[1]:
                self.problems.error(node.at("duration").mark, "a duration is [shortest, longest], in that order")
        for name, child in shape.states.items():
            source = node.at("states", name)
            if "/" in name:
                self.problems.error(source.key_mark, 'a state\'s name cannot hold "/", which separates those in a path')
            elif len(name) > 200:
                self.problems.error(source.key_mark, "a state's name is longer than the limit of 200 characters")
            else:
                self.add_state(source, child or StateShape(), f"{path}/{name}" if path else name, state, fade)

    def has_sound_mode(self, state: State) -> bool:
        written = self.sources[state.index][0].get("mode")
        return written is None or written.text == state.mode

    def check_keys(self, state: State, node: Node) -> None:
        for key in ("when", "until"):
            if key in node.mapping and node.at(key).value is None and not node.at(key).raw:
                self.problems.warn(node.at(key).key_mark, f'"{key}" is empty, so it has no effect')
        for key, mode in _WITHIN.items():
            if node.get(key) and state.mode != mode and self.has_sound_mode(state):
                report = self.problems.error if key == "transitions" else self.problems.warn
                report(node.at(key).key_mark, f'"{key}" has no effect without "mode: {mode}" beside it')
        parent = self.states[state.parent]
        for key, modes in _UNDER.items():
            if state.index and node.get(key) and parent.mode not in modes and self.has_sound_mode(parent):
                message = f'"{key}" has no effect here: the parent\'s mode is {parent.mode}, not {" or ".join(modes)}'
                self.problems.warn(node.at(key).key_mark, message)

    def read_do(self, state: State) -> None:
        if state.do is None:
            return
        state.awaits = any(state.do.get(key) for key in self.host.awaited)
        if send := state.do.get("send"):
            events = convert(send, list[str], self.problems) if isinstance(send.value, list) else None
            if not isinstance(send.value, list) and (event := convert(send, str, self.problems)):
                events = [event]
            state.sends = tuple(events or ())
        if self.host.check_do:
            self.host.check_do(state.do, self.scope.outputs, self.problems)

    def condition(self, node: Node | None) -> Condition | None:
        return None if node is None or node.text is None else parse_condition(node, self.scope, self.problems)

    def read_flow(self, state: State, node: Node, shape: MachineShape | StateShape) -> None:
        children = {self.states[child].name: child for child in state.children}
        state.initial = state.children[0] if children else -1
        if shape.initial is not None:
            state.initial = self.child(node.at("initial"), children)
        for index, written in enumerate(shape.transitions):
            if written is not None and self.transition_count <= MAX_TRANSITIONS:
                state.transitions += self.transitions(node.at("transitions", index), written, children)

    def child(self, node: Node, children: dict[str, int]) -> int:
        if node.text is not None and node.text not in children:
            self.problems.unknown(node.mark, f"this flow has no state {quoted(node.text)}", node.text, children)
        return children.get(node.text or "", -1)

    def transitions(self, node: Node, shape: TransitionShape, children: dict[str, int]) -> list[Transition]:
        target, written = self.child(node.at("to"), children), node.at("from")
        if shape.source in ("*", "any") and shape.source not in children:
            sources = [child for child in children.values() if child != target]
        else:
            names = written.value if isinstance(written.value, list) else [written]
            sources = [self.child(name, children) for name in names]
        self.transition_count += len(sources)
        if self.transition_count > MAX_TRANSITIONS:
            self.problems.error(node.mark, f"the machine has more than the limit of {MAX_TRANSITIONS:,} transitions")
        if shape.on and shape.half_life:
            self.problems.warn(
                node.at("half_life").key_mark, '"half_life" has no effect beside "on": events act at once'
            )
        half_life = 0.0 if shape.on or shape.half_life < 1e-9 else shape.half_life
        when = self.condition(node.get("when"))
        on = self.event(node.at("on")) if isinstance(shape.on, dict) else shape.on
        return [Transition(source, target, when, on, shape.after, half_life, node.mark) for source in sources]

    def event(self, node: Node) -> str | None:
        if self.host.read_event:
            return self.host.read_event(node, self.problems)
        return convert(node, str, self.problems)

    def rule(self, node: Node, shape: str | RuleShape) -> Rule | None:
        if isinstance(shape, str):
            return parse_rule(node, self.scope, self.problems)
        if shape.rule is not None and shape.condition is None and shape.then is None:
            rule = parse_rule(node.at("rule"), self.scope, self.problems)
        elif shape.rule is None and shape.condition is not None and shape.then:
            rule = self.rule_in_parts(node)
        else:
            self.problems.error(node.mark, 'a rule is "if ... then ...", or a mapping with "if" and "then"')
            return None
        if rule is None or shape.weight == 1:
            return rule
        conclusions = tuple(part._replace(weight=part.weight * shape.weight) for part in rule.conclusions)
        return rule._replace(text=f"{rule.text} with {shape.weight:g}", conclusions=conclusions)

    def rule_in_parts(self, node: Node) -> Rule | None:
        then = node.at("then")
        if then.mapping:
            then = Node(then.mark, " and ".join(f"{output} is {term.text}" for output, term in then.mapping.items()))
        condition, conclusions = self.condition(node.get("if")), parse_conclusions(then, self.scope, self.problems)
        if condition is None or conclusions is None:
            return None
        return Rule(f"if {condition} then {then.text}", condition, conclusions, node.mark)
