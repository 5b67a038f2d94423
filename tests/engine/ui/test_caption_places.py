"""Where captions go, and how bubbles page. Neither needs a window."""

import itertools
import random

import numpy as np

from altiverse import Spoke
from altiverse.engine.ui.bubble_text import BubbleText
from altiverse.engine.ui.caption_places import Area, Outline, place_bubble, place_tag, with_seen

BOUNDS = Area(0, 0, 600, 400)


def test_in_any_crowd_tags_are_apart_in_bounds_and_off_other_faces():
    chance, shown = random.Random(1), 0
    for _ in range(100):
        heads = sorted((chance.uniform(25, 70) for _ in range(12)), reverse=True)
        crowd = [Outline(chance.uniform(-40, 700), chance.uniform(150, 300), head) for head in heads]
        crowd = with_seen(crowd, BOUNDS)
        tags, ink = [], np.zeros((400, 600), int)
        for index, person in enumerate(crowd):
            if found := place_tag(crowd, index, (chance.randint(30, 120), 20), tags, BOUNDS, chance.choice([0, None])):
                tags.append(tag := found[1])
                assert 0 <= tag.left <= person.x <= tag.right <= 600
                assert not any(tag.holds(other.x, other.y - other.head / 2) for other in crowd if other.seen)
                ink[int(tag.bottom) + 1 : int(tag.top), int(tag.left) + 1 : int(tag.right)] += 1
        assert ink.max() <= 1
        shown += len(tags)
    assert shown > 400


def test_someone_who_stands_behind_another_has_no_tag_over_that_ones_head():
    crowd = with_seen([Outline(300, 200, 60), Outline(302, 205, 40)], BOUNDS)
    assert place_tag(crowd, 0, (60, 20), [], BOUNDS, None)[0] == 0
    assert place_tag(crowd, 1, (60, 20), [], BOUNDS, None) is None


def test_people_shoulder_to_shoulder_all_keep_their_tags():
    row, tags = with_seen([Outline(x, 200, 50) for x in range(100, 500, 50)], BOUNDS), []
    for index in range(len(row)):
        tags.append(place_tag(row, index, (110, 20), tags, BOUNDS, None)[1])
    assert [(tag.left + tag.right) / 2 for tag in tags] == [person.x for person in row]


def test_bubbles_at_the_top_of_the_window_go_side_by_side():
    taken = []
    for _ in range(3):
        taken.append(place_bubble(Area.at(300, 380, (150, 90)), taken, BOUNDS))
    assert all(abs(a.left - b.left) >= 150 for a, b in itertools.combinations(taken, 2))
    assert all(area.top <= 400 and 0 <= area.left <= 450 for area in taken)


def test_a_bubble_shows_every_word_of_the_longest_line_for_long_enough():
    for text, duration in ((" ".join(f"word{n}" for n in range(135)), 20), ("x" * 1000, 60), ("a\n" * 500, 30)):
        bubble, pages = BubbleText(Spoke(text, duration, time=5)), {}
        bubble.keep(5 + duration, 15)
        for now in np.arange(5, bubble.until, 0.05):
            pages.setdefault(bubble.page(now, 15), []).append(now)
        assert "".join("".join(words.split()) for words, _ in pages) == "".join(text.split())
        assert all(len(words) / (len(times) * 0.05) < 26 for (words, _), times in pages.items())
