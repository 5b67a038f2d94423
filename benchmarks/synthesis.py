"""Speech from text: how well the lips fit Piper's sound, how moods bend it, and what it costs the frame.

Usage: python benchmarks/synthesis.py [VOICE ...]   English voices, which are downloaded if need be.
"""

import sys
import threading
import time
from difflib import SequenceMatcher

import numpy as np

from altiverse import World
from altiverse.voices import PiperVoice
from altiverse.voices.bending import Bender
from face.lipsync.audio import RATE
from face.lipsync.prosody import FRAME
from face.lipsync.sphinx import Sphinx
from face.lipsync.text import track_of_text, words_of
from face.lipsync.track import SHAPE, START, duration_of, make_track, spans
from face.lipsync.visemes import SIL, viseme_of

# None of these was used to choose the correction of Piper's times.
SENTENCES = (
    "My brother keeps a small boat down by the harbour.",
    "Before we begin, put your bags on the table.",
    "She promised to meet them at the market on Monday.",
    "Is that the same man who bought the piano?",
    "The children were hoping for a bit more snow.",
    "It was a simple plan, but somebody had to try it.",
    "Keep the lamp burning until I come back.",
    "Most people prefer the path through the meadow.",
    "There is a problem with the number you gave me.",
    "Wipe your boots and help yourself to the soup.",
)
SHIFTS = np.arange(-6, 7) * FRAME


def frames(track, count, shift=0.0):
    return track[np.maximum(np.searchsorted(track[:, START], (np.arange(count) + 0.5) * FRAME + shift) - 1, 0), SHAPE]


def at_16k(sound, speed=1.0, semitones=0.0):
    return Bender(sound.rate, RATE, speed, semitones).push(sound.samples, last=True)


def spellings(text):
    return [word.spelling for word in words_of(text)]


def lips(sounds, sphinx):
    """Against pocketsphinx's alignment of the same sound."""
    agreed, by_text, spoken, closed, closures = np.zeros(len(SHIFTS)), 0, 0, 0, 0
    for text, sound in zip(SENTENCES, sounds, strict=True):
        heard, length = sphinx.align(at_16k(sound), spellings(text)), duration_of(sound.visemes)
        cues = [(start, viseme_of(phone), 0, 0) for start, phone in zip(heard.starts, heard.phones, strict=True)]
        truth, count, guess = make_track(cues, length), int(length / FRAME), track_of_text(text)
        wanted = frames(truth, count)
        voiced = wanted != SIL
        spoken += voiced.sum()
        agreed += [(frames(sound.visemes, count, shift) == wanted)[voiced].sum() for shift in SHIFTS]
        by_text += (frames(guess * (length / duration_of(guess), 1, 1, 1), count) == wanted)[voiced].sum()
        ours = [span for span in spans(sound.visemes) if span[2] == "PP"]
        for start, end, _ in (span for span in spans(truth) if span[2] == "PP"):
            closures += 1
            closed += any(first < end and start < last for first, last, _ in ours)
    print(
        f"  agreement {agreed[len(SHIFTS) // 2] / spoken:.0%} (text of that length: {by_text / spoken:.0%}),"
        f" closures {closed} of {closures}, late by {SHIFTS[agreed.argmax()] * 1000:.0f} ms"
    )


def bending(sounds, sphinx):
    for name, speed, semitones in (("plain", 1, 0), ("sad", 0.8, -1.5), ("fear", 1.2, 2)):
        right = total = 0
        for text, sound in zip(SENTENCES, sounds, strict=True):
            match = SequenceMatcher(None, spellings(text), sphinx.recognise(at_16k(sound, speed, semitones)))
            right, total = right + sum(block.size for block in match.get_matching_blocks()), total + len(match.a)
        print(f"  {name}: pocketsphinx recognises {right} of {total} words")


def hands(sounds):
    """The quicker hand's mean speed in cm/s, in the 0.2 s that lead up to stresses and in the 0.2 s after they land."""
    with World(seed=1) as world:
        avatars, made = (
            [world.spawn("Ada", position=(9 * n, 0, 0)) for n in range(4)],
            dict(zip(SENTENCES, sounds, strict=True)),
        )
        world.step(0.8)
        for avatar in avatars:
            avatar.voice = made.get
        lines, places, stresses = [avatar.say(" ".join(SENTENCES[:3])) for avatar in avatars], [], []
        began = world.time
        for thread in threading.enumerate():  # so that all four start together
            if thread.name == "voice":
                thread.join(20)
        while not lines[0].done:
            world.step(1 / 30)
            places.append(
                [[each.bone_position(f"{side}MiddleProximal") for side in ("left", "right")] for each in avatars]
            )
            for passage in world.store.sounds.passages[:1]:
                stresses = passage.began - began + np.flatnonzero(passage.lips[2::3]) * FRAME
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=-1).max(axis=-1).mean(axis=-1) * 30 * 100
    since = (np.arange(len(speeds))[:, None] + 1.5) / 30 - stresses
    stroke, hold = (speeds[(abs(since - middle) < 0.1).any(axis=1)].mean() for middle in (-0.08, 0.2))
    print(f"  a hand moves at {stroke:.0f} cm/s into each of {len(stresses)} stresses, and {hold:.0f} after")


def frame_cost(voice):
    with World() as world:
        ada = world.spawn("Ada")
        ada.set_mood("happy")
        ada.say("Hello.")
        world.step(2)
        for name, ada.voice in (("mouthed", None), ("spoken", voice)):
            steps, began, first = [], time.perf_counter(), None
            line = ada.say(" ".join(SENTENCES[:4]))
            while not line.done:
                start = time.perf_counter()
                world.step(1 / 60)
                steps.append(time.perf_counter() - start)
                if first is None and world.store.sounds.passages:
                    first = start - began
                time.sleep(max(1 / 60 - steps[-1], 0))
            median, high = np.percentile(steps, (50, 99)) * 1000
            waited = "" if first is None else f", first sound after {first:.2f} s"
            print(f"  {name}: a step takes {median:.2f} ms, 99% within {high:.1f} ms{waited}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("en_US-ljspeech-medium", "en_US-john-medium"):
        print(name, flush=True)
        voice, sphinx = PiperVoice(name), Sphinx()
        sounds = [voice(text) for text in SENTENCES]
        lips(sounds, sphinx)
        bending(sounds, sphinx)
        hands(sounds)
        frame_cost(voice)
