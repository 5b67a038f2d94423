"""Whatever a definition accepts either works, or draws a warning at its place. The pack loads all the same."""

import shutil

import pytest

from altiverse.app.checking import check_paths
from altiverse.library.library import Library
from tests.worlds import write_pack

ARM = "keys: [{time: 0.5, right: {at: chin}}]"
STEP = "mode: sequence\nstates: {a: {duration: 1, do: %s}}"
DEAD = [
    ("moods", "mode: choose", "mode", 'without "states"'),
    ("moods", "fade: 2\ndo: {face: smile}", "fade", "no state inherits it"),
    ("moods", "mode: flow\nstates: {a: {fade: 2}}", "fade", "no state inherits it"),
    ("moods", "inputs: {speed: {default: 3}}", "default", 'the sense "speed"'),
    ("moods", "do: {answer: nod}", "answer", "top level"),
    ("moods", "do: {mood: {idle: 0.5}}", "idle", "among levels"),
    ("moods", "do: {gait: {speed: 9}}", "9", "0.2 to 3"),
    ("moods", "do: {cues: {eye_contact: 80}}", "80", "0 to 1"),
    ("moods", "do: {gesture: {name: sit, speed: 2}}", "speed", "plays no key poses"),
    ("moods", "do: {pose: {coy: 1, cower: 1, droop: 1, guard: 1, proud: 1, recoil: 1, slumped: 1}}", "{coy", "6 poses"),
    ("moods/idle", "do: {walk_to: target}", "walk_to", "never has a target"),
    ("gestures", "do: {face: smile}", "face", "ends at once"),
    ("gestures/carry_left", "do: {say: Heavy}", "say", "only the top level"),
    ("gestures", f"layer: head\n{ARM}", "right", 'the layer "head"'),
    ("gestures", f"layer: right_arm\nmirror: true\n{ARM}", "right:", "exchanged the sides"),
    ("gestures", "layer: face\nkeys: [{time: 1, pose: thinking}]", "pose", 'the layer "face"'),
    ("gestures", "layer: arms\noscillate: [{from: 0, to: 1, rate: 2, crouch: 9}]", "crouch", 'the layer "arms"'),
    ("gestures", "extends: wave\nlayer: face", "face", "the inherited"),
    ("gestures", "keys: [{time: 0, windup: 0.3, head: {nod: 9}}]", "windup", "at 0 s"),
    ("gestures", f"fade_in: 5\n{ARM}", "5", "cut short"),
    ("gestures", f"keywords: ['']\n{ARM}", "''", "empty keyword"),
    ("poses", "{seat: 40, crouch: 9}", "crouch", 'beside "seat"'),
    ("poses", "{hands: {shape: fist}, left: {shape: cup}, right: {shape: flat}}", "shape: fist", "overrule"),
    ("expressions", "muscles: {mouthSmile: 1, mouthSmileLeft: 0, mouthSmileRight: 0}", "mouthSmile:", "both sides"),
    ("looks", "lipstick_colour: '#ff0000'", "lipstick", "is 0"),
    ("personalities", "traits: {extroversion: 1}", "extro", 'did you mean "extraversion"'),
    ("personalities", "traits: {watched: 1}", "watched", "is a sense"),
    ("items", "{portable: false, hands: 2}", "hands", "not portable"),
    ("items", "{portable: false, triggers: [{on: give}]}", "give", "never fires"),
    ("items", "parts: [{shape: cone, round: 0.1}]", "round", "only a box"),
    ("items", "parts: [{shape: box, mirror: true}]", "mirror", "x = 0"),
    ("items", "{use: greet, triggers: [{on: use}]}", "greet", "never works the item"),
    ("items", "triggers: [{on: use, radius: 9}]", "radius", "on: use"),
    ("items", "triggers: [{on: enter, falloff: 1, gesture: nod}]", "falloff", 'without "induce"'),
    ("items", "triggers: [{on: pick_up, falloff: 1, induce: {mood: sad}}]", "falloff", "in the hand"),
    ("items", "triggers: [{on: leave, falloff: 1, induce: {mood: sad}}]", "1,", "whole share"),
    ("items", "triggers: [{on: use, repeat: 1, gesture: nod}]", "repeat", "over at once"),
    ("items", "triggers: [{on: leave, repeat: 1, gesture: nod}]", "repeat", "over at once"),
    ("items", "triggers: [{on: look, repeat: 1, cooldown: 9, gesture: nod}]", "1,", "cooldown of 9 s"),
    ("items", "triggers: [{on: use, cooldown: 9, consume: true}]", "cooldown", "is gone"),
    ("items", "triggers: [{on: use, induce: {mood: sad, set: {speed: -1}}}]", "-1", "0 to 10"),
    ("moods", "do:\n  say: Table #3", "#3", 'only "Table" is read'),
    ("moods", "do:\n  say:\n    - Hi\n    - We are # 1!", "# 1", 'only "We are" is read'),
    ("moods", "do:\n  say: #1 fan", "#1", "nothing is read"),
    ("looks", "label: So #blessed", "#bl", 'only "So" is read'),
    ("moods", "do:\n  say:\n    \u2013 Hello\n    \u2013 Bye", "\u2013 Hello", "does not start a list"),
    ("moods", "do:\n  say:\n    \u2022\tHello", "\u2022", "does not start a list"),
    ("moods", "do:\n  say:\n    - Hello\n      \u2013 Bye", "Hello", "does not start a list"),
    ("moods", "states:\n  \u2013 sulk: {}", "\u2013", "does not start a list"),
]
SOUND = [
    ("moods", "fade: 2 #slow\nstates:\n  a:\n    do:\n      gaze: down #shy\n      say: Hello # a greeting"),
    (
        "moods",
        "do:\n  say:\n    - 'Table #3'\n    - C# it is\n    - \u2014 Oui\n    - Well \u2013 no\n    - '\u2013 Hi'",
    ),
    ("gestures", "extends: wave\nlayer: right_arm\nkeywords: [hello]"),
    ("gestures", f"layer: left_arm\nmirror: true\n{ARM}"),
    ("gestures", STEP % "{face: smile}"),
    ("personalities", "traits: {patience: 1}"),
    (
        "items",
        "triggers: [{on: pick_up, repeat: 1, gesture: nod}, {on: use, radius: 1, falloff: 1, induce: {mood: sad}}]",
    ),
]


def warnings_of(folder, kind, text):
    write_pack(folder, **{kind.replace("/", "__") if "/" in kind else f"{kind}__it": text})
    Library(folder)
    return check_paths([folder]).problems


@pytest.mark.parametrize(("kind", "text", "place", "reason"), DEAD)
def test_what_does_nothing_is_warned_of_at_its_place(tmp_path, kind, text, place, reason):
    (problem,) = warnings_of(tmp_path, kind, text)
    assert problem.severity == "warning" and reason in problem.message
    assert problem.mark.file.startswith(str(tmp_path))
    assert problem.mark.source[problem.mark.column - 1 :].startswith(place)


@pytest.mark.parametrize(("kind", "text"), SOUND)
def test_what_works_is_not(tmp_path, kind, text):
    assert warnings_of(tmp_path, kind, text) == []


def test_a_clips_keys_are_held_against_the_clip(tmp_path, data):
    shutil.copy(data / "motion" / "fair_wave_hello.bvh", tmp_path / "hi.bvh")
    text = "clip: hi.bvh\nmarkers: {early: 0.2, late: 99}\nsustain: [0.1, 99]\nlooseness: 0\nfade_out: 99"
    assert [problem.mark.line for problem in warnings_of(tmp_path, "gestures", text)] == [2, 3, 4, 5]
