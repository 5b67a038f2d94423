"""Takes echo and noise out of a microphone's sound, evens its level, and passes on the speech in it."""

from collections import deque

from pywebrtc_audio import AudioProcessor, GainController

from altiverse.microphone.detection import VoiceGate
from altiverse.microphone.speakers import RATE
from face.muscles import Floats

_LEAD, _MARGIN = 20, 4  # the most frames from before the gate opens that are sent, and the quiet ones among them


class VoiceCleaner:
    """Give it each 10 ms of the microphone with the same 10 ms of the speakers. It learns the room as it goes."""

    def __init__(self) -> None:
        self._processor = AudioProcessor(RATE, echo_cancellation=True, noise_suppression=True, ns_level=2)
        self._gain = GainController(RATE, max_gain_db=24.0)
        self._gate = VoiceGate()
        self._held: deque[Floats] = deque(maxlen=_LEAD)

    def restart(self) -> None:
        """For when the microphone has been closed: nothing from before is sent."""
        self._held.clear()
        self._gate.close()

    def clean(self, near: Floats, far: Floats) -> Floats:
        return self._processor.process(near, far)

    def hear(self, near: Floats, far: Floats, detect_voice: bool) -> list[Floats]:
        """The frames to send now."""
        self._gate.hear(frame := self.clean(near, far), far)
        # The gain comes after the gate, which would otherwise hear what is left of an echo as a voice.
        frame = self._gain.process(frame, float(self._gate.hears_voice))
        if not detect_voice:
            self._held.clear()
        self._held.append(frame)
        if detect_voice and not self._gate.is_open:
            while self._gate.quiet_for > _MARGIN and len(self._held) > _MARGIN:  # what is held delays the sentence
                self._held.popleft()
            return []
        frames = list(self._held)
        self._held.clear()
        return frames
