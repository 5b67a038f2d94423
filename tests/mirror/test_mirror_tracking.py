"""The page of tracking, by mouse and keys, with a sender on loopback."""

import shutil

SENDER = """
from tests.tracking.senders import post, vmc
tracker, face = me.track("vmc", port=0), {"browInnerUp": 0.3, "cheekPuff": 0}
sender = Entity(update=lambda: post(tracker, vmc(face)))
"""


def test_a_player_calibrates_and_records_a_gesture_that_is_there_after_a_restart(player):
    try:
        player.use("tab:tracking", "tracker:ifacialmocap")
        player.ask(f"exec({SENDER!r}, globals())")
        player.wait_until("me.muscles['browInnerUp'] > 0.28")
        player.use("track_calibrate", "track_moods")
        player.wait_until("me.muscles['browInnerUp'] < 0.02 and tracker.moods")
        player.ask("face.update(cheekPuff=1, eyeBlinkLeft=1, eyeBlinkRight=0)")
        player.use("track_record")
        player.play_for(1)
        player.use("track_record")
        player.use("track_trim:start", along=0.2)
        player.use("track_name")
        player.keys("type", "--delay", 0, "Puff")
        player.frames()
        player.use("track_save", "track_stop")
        assert player.ask("tracker.closed and mirror.notices") == ["Gesture saved: Press 9 to play Puff."]
        player.ask("mirror.close(); world.library.packs.pop(); world.reload(); start()")
        player.hit("9")
        assert player.ask("[event.gesture for event in played()]") == ["puff"]
    finally:
        player.ask("destroy(sender); del world.library.packs[2:]; world.reload()")
        shutil.rmtree(player.profile.with_name("pack"), ignore_errors=True)
