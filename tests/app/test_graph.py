import re

from altiverse.library.library import Library
from tests.commands import altiverse
from tests.worlds import write_pack


def test_a_file_becomes_a_diagram_of_its_states_and_transitions(tmp_path):
    text = "{mode: flow, states: {calm: {}, end: {}}, transitions: [{from: calm, to: end, on: bang, when: speed < 1}]}"
    result = altiverse("graph", write_pack(tmp_path, jumpy=text) / "jumpy.yaml")
    ids = dict(re.findall(r'state "(\w+)" as (\w+)', result.out))
    assert result.out.startswith("stateDiagram-v2\n")
    assert f"{ids['calm']} --> {ids['end']} : on bang, when speed #60; 1" in result.out


def test_every_built_in_machine_is_drawn_whole():
    library = Library()
    for kind, machines in (("moods", library.moods), ("gestures", library.compounds)):
        for name, machine in machines.items():
            result = altiverse("graph", f"{kind}/{name}")
            assert len(re.findall(r'state ".*" as s\d+', result.out)) == len(machine.states)
            assert result.out.count("{") == result.out.count("}")


def test_a_mistake_goes_to_standard_error(tmp_path):
    result = altiverse("graph", write_pack(tmp_path, odd="mode: chose") / "odd.yaml")
    assert (result.status, result.out) == (1, "")
    assert 'odd.yaml:1:7: "chose" is not allowed here; did you mean "choose"?' in result.err
