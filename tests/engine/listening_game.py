"""A game with no window whose sound goes to a file, through OpenAL's wave writer. It prints when each scene ran."""

import io
import json
import time
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import chirp

RATE = 48_000
FORMATS = {
    "plain.wav": {},
    "opus.ogg": {"subtype": "OPUS"},
    "adpcm.wav": {"subtype": "IMA_ADPCM"},
    "gsm.wav": {"subtype": "GSM610"},
    "rf64.wav": {"format": "RF64"},
    "mp3.wav": {"format": "MP3"},
    "six.wav": {},
    "streamed.wav": {},
}
PLACES = {"left": (-2, 0), "right": (2, 0), "near": (0, 2), "far": (0, 8), "beyond": (0, 200)}
PITCHES = {name: 300 + 200 * index for index, name in enumerate([*PLACES, "played", "silent"])}
PULSE = 0.3  # seconds of sound, and then as many of silence


def sweep(lowest, seconds=1.0):
    return 0.08 * chirp(np.arange(round(seconds * RATE)) / RATE, lowest, seconds, lowest + 300)


def tone(pitch, seconds, rate=RATE):
    return 0.1 * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)


def pulses(count, pitch=800, rate=RATE):
    """A sound, and cues that open the mouth while it lasts."""
    silence = np.zeros(round(PULSE * rate))
    cues = [((2 * at + 1) * PULSE, (2 * at + 2) * PULSE, "aa") for at in range(count)]
    return np.concatenate([*(silence, 3 * tone(pitch, PULSE, rate)) * count, silence]), cues


def streamed(samples):
    """With both of its sizes 0."""
    soundfile.write(file := io.BytesIO(), samples, RATE, format="WAV")
    data = file.getvalue()
    return data[:4] + bytes(4) + data[8:40] + bytes(4) + data[44:]


def saved(name, samples, rate=RATE, **options):
    soundfile.write(name, samples, rate, **options)
    return name


class Game:
    def __init__(self):
        from panda3d.core import loadPrcFileData

        loadPrcFileData("", "audio-library-name p3openal_audio")
        from ursina import Audio, Ursina, application, camera

        from altiverse.engine import Stage

        self.app, self.application, self.audio = Ursina(window_type="none"), application, Audio
        self.stage, self.others, self.scenes = Stage(), [], {}
        self.world = self.stage.world
        self.audio.volume_multiplier = 1
        self.ada = self.spawn("Ada", 0, 2)
        self.lead = -np.inf  # of the file's clock over the wall's
        self.settle()
        camera.world_position = (0, self.ada.bone_position("head")[1], 0)
        self.camera = camera

    def spawn(self, name, x, z, world=None):
        return (world or self.world).spawn(name, position=(x, 0, z), autonomous=False, look=None)

    def run(self, name, seconds, watched=None, each=lambda: None):
        """Notes the wall clock's time in each frame, with how far the watched avatar's mouth is open."""
        frames, began = [], time.monotonic()
        last = began
        while last < began + seconds or len(frames) < 6:
            time.sleep(max(last + 1 / 60 - time.monotonic(), 0))
            dt, last = time.monotonic() - last, time.monotonic()
            each()
            for world in self.others:
                world.step(dt)
            self.app.step()
            muscles = watched.muscles if watched else {"jawOpen": 0}
            frames.append((last, muscles["jawOpen"]))
            self.lead = max(self.lead, Path("speakers.wav").stat().st_size / 4 / RATE - time.monotonic())
        self.scenes[name] = {"frames": frames, "heard": sorted(each.name for each in self.stage.heard)}

    def settle(self):
        """After something slow, which the next frame would count as play."""
        self.run("settling", 0.05)
        del self.scenes["settling"]

    def longest_frame(self):
        return max(np.diff(np.array(scene["frames"])[:, 0]).max() for scene in self.scenes.values())


def play_formats(game):
    for index, (name, options) in enumerate(FORMATS.items()):
        samples = sweep(300 + 400 * index)
        saved(name, np.outer(samples, [0, 0, 1, 0, 0, 0]) if name == "six.wav" else samples, **options)
    Path("streamed.wav").write_bytes(streamed(samples))
    speakers = [game.spawn(name, 0, 2) for name in FORMATS]
    game.settle()
    for speaker in speakers:
        speaker.say("", speaker.name, cues=[(0, 1, "aa")])
    game.run("formats", 1.4)
    for speaker in speakers:
        game.world.remove(speaker)


def play_places(game):
    speakers = {name: game.spawn(name, *PLACES.get(name, (0, 2))) for name in PITCHES}
    for name, speaker in speakers.items():
        if name in PLACES:
            speaker.say("", saved(f"{name}.wav", tone(PITCHES[name], 60, 8000), 8000), cues=[(0, 60, "aa")])
        else:
            speaker.stream(22_050, play=name == "played").feed(
                tone(PITCHES[name], 60 if name == "played" else 1.5, 22_050)
            )
    game.settle()
    game.run("starting", 0.15)
    tapped = []
    game.world.voice.taps.append(lambda samples, _: tapped.append(samples))
    game.run("places", 0.5)
    game.world.voice.taps.clear()
    np.save("tapped.npy", np.concatenate(tapped))
    game.camera.rotation_y = 180
    game.run("turned", 0.5)
    game.camera.rotation_y, game.stage.volume, game.audio.volume_multiplier = 0, 0.5, 0.5
    game.run("softer", 0.5)
    game.stage.volume, game.audio.volume_multiplier = 1, 0
    game.run("turned off", 0.5)
    game.audio.volume_multiplier, game.stage.listener = 1, speakers["beyond"]
    game.run("listening from afar", 0.5)
    game.stage.listener = None
    for speaker in speakers.values():
        game.world.remove(speaker)


def play_paces(game):
    from face.lipsync.cue_files import read_cues

    samples, cues = pulses(3)
    for kind in ("recording", "stream"):
        if kind == "recording":
            game.ada.say("", saved("pulses.wav", samples), cues=cues)
        else:
            game.world.voice.stream(game.ada.row, RATE, kind="timed").feed_timed(samples, read_cues(cues))
        game.run(f"{kind} at first", 0.75, game.ada)
        game.application.paused = True
        game.run(f"{kind} paused", 0.5, game.ada)
        game.application.paused, game.application.time_scale = False, 0.5
        game.run(f"{kind} slowed", 1.2, game.ada)
        game.application.time_scale = 1
        game.run(f"{kind} at last", 0.75, game.ada)


def play_company(game):
    """Other games speak, through a relay, and this one records them."""
    from altiverse import Replay, World
    from altiverse.net.relay.hosting import HostedRelay
    from altiverse.net.relay.settings import Settings

    samples, cues = pulses(2)
    saved("two.wav", samples), saved("own.wav", tone(500, 1))
    with HostedRelay(Settings(port=0)) as relay, World() as other:
        game.others = [other]
        bob = game.spawn("Bob", 2, 0, other)
        for world in (game.world, other):
            world.connect(relay.url)
        while not (game.world.find("Bob") and other.find("Ada")):
            game.settle()
        game.settle()
        seen, recorder = game.world.find("Bob"), game.world.record("party.rec", voices=True)
        bob.say("", "two.wav", cues=cues)
        game.run("remote recording", 1.9, seen)
        stream = bob.stream(play=True)
        game.settle()
        second_part = recorder.time
        game.ada.say("", "own.wav", cues=[(0, 1, "aa")])
        stream.feed(tone(1200, 10, 16_000))
        game.run("remote starting", 0.4)
        game.run("remote stream", 0.5)
        recorder.close()
        game.world.person(seen).muted = True
        game.run("muted", 0.5)
        game.world.person(seen).muted = False

        microphone, began, fed = other.voice.stream(bob.row, 16_000, kind="microphone"), time.monotonic(), 0

        def speak():
            nonlocal fed
            for _ in range(count := int((time.monotonic() - began) / 0.02) - fed):
                microphone.feed(tone(700, 0.02, 16_000))
            fed += count

        game.application.paused = True
        game.run("remote starting", 0.4, each=speak)
        game.run("microphone", 0.6, each=speak)
        game.application.paused = False
        game.world.person(seen).blocked = True
        game.run("blocked", 0.5, each=speak)
        game.world.person(seen).blocked = False
        game.world.connection.close()
        game.others = []
    with Replay("party.rec", game.world) as replay:
        game.settle()
        replay.seek(0)
        game.run("replayed recording", 1.9, game.world.find("Bob"))
        replay.seek(second_part + 0.2)
        game.run("replayed streams", 0.6)


def main():
    game, scenes = Game(), {}
    for play in (play_formats, play_places, play_paces, play_company):
        takes = []
        while len(takes) < 4 and (not takes or takes[-1][0] > 0.12):  # a busy machine may have stalled it
            game.scenes = {}
            play(game)
            game.ada.say("")
            game.settle()
            takes.append((game.longest_frame(), game.scenes))
        scenes |= min(takes, key=lambda take: take[0])[1]
    for scene in scenes.values():
        scene["frames"] = [(wall + game.lead, jaw) for wall, jaw in scene["frames"]]
    game.settle()
    Path("scenes.json").write_text(json.dumps(scenes))


if __name__ == "__main__":
    main()
