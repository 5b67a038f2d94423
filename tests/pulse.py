"""A PulseAudio server of a test's own, whose microphones hear what is played into its room."""

import os
import subprocess
import tempfile
import time


class Pulse:
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        home = self._folder.name
        self.address = f"unix:{home}/socket"
        self._environment = os.environ | {"HOME": home, "XDG_RUNTIME_DIR": home, "PULSE_SERVER": self.address}
        self._processes, self._modules = [], {}
        self._start(
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--disable-shm"),
            *("-L", f"module-native-protocol-unix socket={home}/socket auth-anonymous=1"),
            *("-L", "module-null-sink sink_name=room rate=48000 channels=1 norewinds=1"),
        )
        deadline = time.monotonic() + 30
        while "room" not in self.pactl("list", "short", "sinks"):
            assert time.monotonic() < deadline, "PulseAudio did not start"
            time.sleep(0.05)

    def _start(self, *command):
        self._processes.append(subprocess.Popen(command, env=self._environment, stderr=subprocess.DEVNULL))
        return self._processes[-1]

    def pactl(self, *arguments):
        return subprocess.run(["pactl", *arguments], env=self._environment, capture_output=True, text=True).stdout

    def plug(self, name):
        described = f"source_properties=\"device.description='{name}'\""
        source = f"source_name={name.replace(' ', '_')}"
        self._modules[name] = self.pactl("load-module", "module-remap-source", "master=room.monitor", source, described)

    def unplug(self, name):
        self.pactl("unload-module", self._modules.pop(name).strip())

    def play(self, path):
        return self._start("paplay", "--device=room", "--latency-msec=200", str(path))

    @property
    def recording(self):
        """The sources that some program has open, as the server sees it."""
        names = dict(line.split("\t")[:2] for line in self.pactl("list", "short", "sources").splitlines())
        streams = (line.split("\t") for line in self.pactl("list", "short", "source-outputs").splitlines())
        return [names.get(source) for _, source, client, *_ in streams if client != "-"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self._processes):
            process.terminate()
            process.wait()
        self._folder.cleanup()
