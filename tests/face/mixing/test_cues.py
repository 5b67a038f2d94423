"""The hidden cues' statistics, over long seeded runs, against the published figures."""

import numpy as np
import pytest

from altiverse.events import CuesChanged, LookedAt, Spoke
from altiverse.library.schema import channels

SPEECH = "Well, I went down to the market this morning. It was busy, as usual, and there were no apples at all. " * 9


def pairs(heads, count=40, talking=False):
    """Even rows face the odd row after them, and may talk to it for about a minute."""
    crowd = heads(count, autonomous=True)
    rows, places, company = crowd.rows, crowd.store.places.arrays, crowd.store.nearby.arrays
    places.position[rows, 2], places.heading[rows] = 1.5 * (rows % 2), 180 * (rows % 2)
    company.nearest[rows] = rows ^ 1
    if talking:
        company.speaker[rows[1::2]] = rows[::2]
    return crowd


def talk(crowd, minutes, read):
    runs = []
    for _ in range(minutes):
        for row in crowd.rows[::2]:
            crowd.store.events.issue(row, Spoke(SPEECH, 60.0))
        runs.append(crowd.record(60, read, rate=30))
    return np.concatenate(runs)


def lids(crowd):
    return crowd.head._faces.arrays.signals[crowd.rows, 8]


def onsets(values, threshold):
    return np.diff((values > threshold).astype(int), axis=0) == 1


def on_partner(crowd):
    eyes = crowd.store.places.arrays.position[crowd.rows ^ 1] + (0, crowd.model.rig.eye_height, 0)
    return np.linalg.norm(crowd.store.attention.arrays.gaze_point[crowd.rows] - eyes, axis=1) < 0.01


def test_at_rest_each_blinks_at_its_own_rate_around_17_and_never_in_step(heads):
    crowd = heads(60, autonomous=True)
    closed = crowd.record(240, lambda: lids(crowd), rate=30)
    rates = onsets(closed, 0.999).sum(0) / 4
    assert rates.mean() == pytest.approx(17, abs=1.5) and 2.5 < rates.std() < 6
    assert (closed > 0.999).sum(1).max() <= 8


def test_a_blink_closes_faster_than_it_opens(heads):
    one = heads(autonomous=True)
    closed = one.record(15, lambda: one.muscle("eyeBlinkLeft"), rate=200)
    steps = np.diff(closed)
    assert (steps < -0.005).sum() > 1.6 * (steps > 0.005).sum() > 0
    assert (closed > 0.02).sum() / 200 / onsets(closed, 0.999).sum() == pytest.approx(0.21, abs=0.04)


def test_in_conversation_they_blink_more_and_at_pauses_and_listeners_follow(heads):
    crowd = pairs(heads, talking=True)
    paused = crowd.head.clocks.heads["paused"]
    run = talk(crowd, 3, lambda: (lids(crowd), crowd.store.clock.now - paused[crowd.rows & ~1]))
    blinks, since_pause = onsets(run[:, 0], 0.3), run[1:, 1]
    for role, (early, late) in enumerate([(0, 0.1), (0.25, 0.57)]):
        own, after = blinks[:, role::2], since_pause[:, role::2]
        assert own.sum(0).mean() / 3 == pytest.approx(26, abs=3)
        window = (early <= after) & (after <= late)
        assert own[window].mean() > 3 * own[~window].mean()


def test_listeners_look_more_than_speakers_and_nod(heads):
    crowd = pairs(heads, talking=True)
    run = talk(crowd, 3, lambda: (on_partner(crowd), crowd.store.attention.arrays.head_motion[crowd.rows, 0]))
    contact, nods = run[:, 0], onsets(run[:, 1, 1::2], 5).sum(0) / 3
    assert contact[:, ::2].mean() == pytest.approx(0.41, abs=0.04)
    assert contact[:, 1::2].mean() == pytest.approx(0.75, abs=0.04)
    assert contact.sum() / 30 / onsets(contact, 0.5).sum() == pytest.approx(3, abs=0.4)
    assert 5 < nods.mean() < 13


@pytest.mark.parametrize(("dial", "share"), [(0, 0), (1, 1)])
def test_a_mood_changes_eye_contact(heads, dial, share):
    crowd = pairs(heads, 8)
    crowd.store.intent.arrays.cues[:, channels.EYE_CONTACT] = dial
    assert crowd.record(30, lambda: on_partner(crowd), rate=10).mean() == share


def test_breathing_in_takes_40_percent_at_rest_and_10_in_speech(heads):
    crowd = pairs(heads, talking=True)
    breath = talk(crowd, 2, lambda: crowd.store.attention.arrays.breath[crowd.rows])
    rates, rising = onsets(breath, 0.5).sum(0) / 2, np.diff(breath, axis=0) > 0
    assert rates.min() >= 11.5 and rates.max() <= 20 and rates.std() > 0.7
    assert (rising[:, ::2].mean(), rising[:, 1::2].mean()) == pytest.approx((0.1, 0.4), abs=0.02)


def test_saccades_are_quick_mostly_small_and_mostly_along_the_axes(heads):
    crowd = heads(40, autonomous=True)
    offsets = crowd.record(60, lambda: crowd.head.clocks.heads["eye_offset"][crowd.rows], rate=50)
    resting = (np.diff(offsets, axis=0) == 0).all(-1)
    landed = offsets[2:][resting[1:] & ~resting[:-1]]
    landed = landed[np.hypot(*landed.T) > 0]
    assert 0.9 < resting.mean() < 0.98
    assert (np.abs(landed).min(1) < 1e-6).mean() == pytest.approx(0.7, abs=0.06)
    counts = np.histogram(np.abs(landed[np.abs(landed[:, 1]) < 1e-6, 0]), (0, 6.9, 13.8))[0]
    assert counts[1] / counts[0] == pytest.approx(np.exp(-1), abs=0.12)


def test_moods_and_personalities_scale_the_cues(heads):
    crowd = heads(60, autonomous=True)
    crowd.store.intent.arrays.cues[crowd.rows[1::3], channels.BLINK_RATE] = 34
    crowd.store.intent.arrays.cues[crowd.rows[1::3], channels.FIDGET] = 2
    for row in crowd.rows[2::3]:
        crowd.store.events.issue(row, CuesChanged({"blink_rate": 0, "fidget": 0}))
    run = crowd.record(120, lambda: (lids(crowd), crowd.store.attention.arrays.weight_shift[crowd.rows]), rate=30)
    for counts in (onsets(run[:, 0], 0.999).sum(0), onsets(run[:, 1], 0).sum(0)):
        assert counts[1::3].sum() / counts[::3].sum() == pytest.approx(2, abs=0.45)
        assert not counts[2::3].any()
    assert np.abs(np.diff(run[:, 1], axis=0)).max() < 0.08


def test_an_avatar_that_is_not_autonomous_has_no_cues(heads):
    still = heads(2)
    still.store.nearby.arrays.nearest[0] = still.store.nearby.arrays.speaker[0] = 1
    attention = still.store.attention.arrays
    moving = still.record(30, lambda: np.hstack([still.head.muscles(0), *(a[0] for a in attention[1:])]), rate=20)
    assert not moving.any()


def test_the_frame_rate_does_not_matter(heads):
    runs = []
    for rate in (30, 144):
        crowd = pairs(heads, 6, talking=True)
        for row in crowd.rows[::2]:
            crowd.voice.say(row, SPEECH[:200])
        samples = []
        for _ in range(6 * 20):
            crowd.record(1 / 6, tuple, rate)
            attention = [array[crowd.rows].ravel() for array in crowd.store.attention.arrays]
            samples.append(np.hstack([*map(crowd.head.muscles, crowd.rows), *attention]))
        runs.append(np.array(samples))
    assert np.abs(runs[0] - runs[1]).max() < 0.01


def test_a_call_overrides_the_moods_gaze_which_overrides_habit(heads):
    crowd = pairs(heads, 2)
    intent, attention, eyes = crowd.store.intent.arrays, crowd.store.attention.arrays, crowd.model.rig.eye_height
    intent.gaze[0], intent.gaze_weight[0] = channels.GAZE_DOWN, 1
    assert crowd.record(10, lambda: attention.gaze_point[0, 1], rate=10).max() < eyes - 1
    intent.gaze[0] = channels.GAZE_TARGET
    assert crowd.record(10, lambda: on_partner(crowd)[0], rate=10).all()
    intent.gaze[0] = channels.GAZE_AWAY
    assert not crowd.record(10, lambda: on_partner(crowd)[0], rate=10).any()
    crowd.store.events.issue(0, LookedAt((3.0, 2.0, 1.0)))
    crowd.step(0.1)
    assert attention.gaze_point[0] == pytest.approx((3, 2, 1)) and attention.gaze_weight[0] == 1


def test_a_large_shift_of_gaze_brings_a_blink(heads):
    crowd = heads(100, autonomous=True)
    crowd.record(3, tuple, rate=30)
    for row in crowd.rows:
        crowd.store.events.issue(row, LookedAt((5.0, 1.6, 0.5)))
    assert (crowd.record(0.2, lambda: lids(crowd)) > 0.999).any(0).mean() > 0.5


def test_a_walker_looks_where_it_goes(heads):
    crowd = heads(10, autonomous=True)
    crowd.store.places.arrays.velocity[:, 0], crowd.store.places.arrays.heading[:] = 1.4, 80
    points = crowd.record(30, lambda: crowd.store.attention.arrays.gaze_point[crowd.rows], rate=10)
    assert np.abs(np.degrees(np.arctan2(points[..., 0], points[..., 2])) - 90).mean() < 10


def test_the_cues_forget_their_past_and_go_by_the_avatars_age(heads):
    early, late = pairs(heads, 20), pairs(heads, 20)
    early.store.intent.arrays.cues[:] *= 1.7
    early.record(30, tuple, rate=10)
    early.store.intent.arrays.cues[:] = channels.CUE_DEFAULTS
    early.record(10, tuple, rate=10)
    for row in late.rows:
        late.head.set_birth(row, -40.0)

    def cues(crowd):
        attention = [array[crowd.rows].ravel() for array in crowd.store.attention.arrays]
        return np.hstack([*attention, crowd.head.clocks.heads["eye_offset"][crowd.rows].ravel()])

    first, second = (crowd.record(20, lambda crowd=crowd: cues(crowd), rate=10) for crowd in (early, late))
    assert np.abs(first - second)[20:].max() < 0.01 and np.ptp(first, axis=0).mean() > 1
