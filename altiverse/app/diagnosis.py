"""The checks of `altiverse doctor`. Each imports what it needs, so that a broken package spoils only its own."""

import os
import platform
import shutil
import stat
import sys
import tempfile
import urllib.request
import wave
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import platformdirs

from altiverse.errors import AltiverseError
from altiverse_kernels.cache import cache_folder

if TYPE_CHECKING:
    from PIL.Image import Image

_PACKAGES = ("altiverse", "ursina", "panda3d", "numpy", "numba", "llvmlite", "scikit-fuzzy", "websockets", "soundfile")
_REINSTALL = "Install Altiverse again in a new virtual environment."
_DRIVER = (
    "Update the graphics driver. With none, install Mesa (libgl1, libegl1 and libgl1-mesa-dri on Debian or Ubuntu)."
    if sys.platform == "linux"
    else "Update the graphics driver. A remote desktop or a virtual machine may have no OpenGL."
)


class Finding(NamedTuple):
    text: str
    advice: str = ""
    fatal: bool = False


def examine(picture: Path | None = None) -> Iterator[tuple[str, Finding]]:
    """One at a time, so that if a driver crashes the last line tells where."""
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "system": _system,
        "packages": _packages,
        "profile": _profile,
        "cache": _cache,
        "graphics": _graphics,
        "avatar": lambda: _avatar(picture),
        "audio": _audio,
        "voice": _microphone,
        "lip sync": _lip_sync,
        "speech": _speech,
        "network": _network,
    }
    for topic, check in checks.items():
        try:
            for finding in check():
                yield topic, finding
        except Exception as error:
            yield topic, Finding(f"{type(error).__name__}: {error}", _REINSTALL, fatal=True)


def _system() -> Iterator[Finding]:
    yield Finding(f"{platform.platform()}, {platform.machine()}, {os.cpu_count()} cores")
    yield Finding(f"Python {platform.python_version()} at {sys.executable}")
    if settings := sorted(name for name in os.environ if name.startswith(("ALTIVERSE_", "NUMBA_"))):
        yield Finding(f"set in the environment: {', '.join(settings)}")


def _packages() -> Iterator[Finding]:
    versions = []
    for name in _PACKAGES:
        try:
            versions.append(f"{name} {metadata.version(name)}")
        except metadata.PackageNotFoundError:
            if name == "altiverse":
                versions.append("altiverse from its source")
            else:
                yield Finding(f"{name} is not installed", _REINSTALL, fatal=True)
    yield Finding(", ".join(versions))


def _folder(folder: Path, variable: str, loss: str, detail: str = "") -> Finding:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        advice = f"Set {variable} to a folder of your own, or {loss}."
        return Finding(f"{folder} cannot be written: {error.strerror}", advice, fatal=True)
    return Finding(f"{folder}{detail}")


def _profile() -> Iterator[Finding]:
    folder = os.environ.get("ALTIVERSE_CONFIG") or platformdirs.user_config_dir("altiverse", appauthor=False)
    yield _folder(Path(folder), "ALTIVERSE_CONFIG", "the Mirror will forget its settings")


def _cache() -> Iterator[Finding]:
    folder = cache_folder()
    files = [file for file in folder.rglob("*") if file.is_file()]
    kernels, size = sum(file.suffix == ".nbc" for file in files), sum(file.stat().st_size for file in files)
    detail = f": {kernels} compiled kernels, {size / 1e6:.0f} MB in all, safe to delete"
    yield _folder(folder, "ALTIVERSE_CACHE", "every start will compile anew", detail)
    if os.name == "posix" and folder.is_dir() and folder.stat().st_mode & stat.S_IWOTH:
        advice = f"It holds machine code, so close it to them: chmod o-w '{folder}'"
        yield Finding("other users can write to it", advice, fatal=True)


def _graphics() -> Iterator[Finding]:
    from altiverse.engine.capture.offscreen import has_display, host, is_software

    try:
        context = host().gsg
    except AltiverseError as error:
        yield Finding(str(error), _DRIVER, fatal=True)
        return
    glsl = f"{context.driver_shader_version_major}.{context.driver_shader_version_minor}"
    text = f"{context.driver_renderer} ({context.driver_vendor}), OpenGL {context.driver_version}, GLSL {glsl}"
    if not (context.supports_glsl and context.supports_geometry_instancing):
        yield Finding(text, f"Avatars need shaders and instancing. {_DRIVER}", fatal=True)
    elif is_software():
        yield Finding(text, "The processor does the drawing, slowly. A graphics card needs its maker's driver.")
    else:
        yield Finding(text)
    if not has_display():
        yield Finding("there is no display", "Pictures and relays work. For a window, set DISPLAY, or use xvfb-run.")


def _avatar(picture: Path | None) -> Iterator[Finding]:
    from altiverse.engine.capture.offscreen import host
    from altiverse.engine.film import Film, save
    from altiverse.world import World

    try:
        host()
        with World(seed=1) as world, Film(world, view="front", size=(120, 160), marks=False) as film:
            film.subject = (0, 0.9, 0), 2.2
            empty = film.frame()
            world.spawn("Ada")
            film.advance(0.5)
            drawn = film.frame()
    except AltiverseError as error:
        yield Finding(f"not drawn: {error}", _DRIVER, fatal=True)
        return
    yield judge_picture(empty, drawn)
    if picture is not None:
        try:
            save([drawn], picture)
        except AltiverseError as error:
            yield Finding(str(error), "Give -o a .png in a folder that exists.", fatal=True)


def judge_picture(empty: "Image", drawn: "Image") -> Finding:
    """Whether what has appeared in a scene is a lit figure that stands upright."""
    import numpy as np

    before, after = np.asarray(empty, np.int32), np.asarray(drawn, np.int32)
    figure = np.abs(after - before).max(axis=2) > 24
    share, height, colours = figure.mean(), figure.any(axis=1).mean(), len(np.unique(after[figure], axis=0))
    if share < 0.02:
        fault = "the avatar is missing from the picture"
    elif share > 0.5 or height < 0.5:
        fault = "the avatar is out of shape"
    elif colours < 100:
        fault = "the avatar has no colours or shading"
    else:
        return Finding(f"drawn: {share:.0%} of the picture, in {colours} colours")
    return Finding(fault, f"{_DRIVER} To see it, add -o doctor.png", fatal=True)


def _audio() -> Iterator[Finding]:
    from panda3d.core import AudioManager, loadPrcFileData

    from altiverse.engine.sound import has_sound_card

    loadPrcFileData("", "notify-level-audio fatal")
    if has_sound_card() and AudioManager.create_AudioManager().is_valid():
        yield Finding("a sound device is open")
    else:
        yield Finding("no sound device can be opened", "Mouths move in silence. Check the system's sound output.")
    if not shutil.which("ffmpeg"):
        yield Finding("ffmpeg is not on the PATH", "Install it for .mp4 films and for .m4a or .aac sound.")


def _microphone() -> Iterator[Finding]:
    """It opens none."""
    import numpy as np

    from altiverse.microphone.cleaning import VoiceCleaner
    from altiverse.microphone.devices import capture_devices
    from altiverse.microphone.speakers import FRAME

    VoiceCleaner().hear(np.zeros(FRAME, np.float32), np.zeros(FRAME, np.float32), detect_voice=True)
    try:
        names = [device.name for device in capture_devices() if not device.is_loopback]
    except AltiverseError as error:
        yield Finding(str(error), "Unset it, and the system's usual one is used.")
        return
    if names:
        yield Finding(f"the echo canceller runs; microphones, the default first: {', '.join(names)}")
    else:
        yield Finding(
            "no microphone is plugged in", "You hear others, but cannot talk. Check the system's sound input."
        )


def _lip_sync() -> Iterator[Finding]:
    from face.lipsync.analysis import Analysis

    with tempfile.TemporaryDirectory() as folder:
        with wave.open(str(path := Path(folder, "noise.wav")), "wb") as file:
            file.setparams((1, 2, 16_000, 0, "NONE", ""))
            file.writeframes(os.urandom(8000))  # never the same, so that the cache cannot answer
        analysis = Analysis(path)
        if not analysis.finished.wait(120):
            analysis.cancel()
            analysis.finished.wait()
    if analysis.failure is None:
        yield Finding(f"pocketsphinx {metadata.version('pocketsphinx')} analysed a recording")
    else:
        advice = "Text moves the lips, and a recording only the jaw. For more, install Altiverse again on Python 3.13."
        yield Finding(analysis.failure.replace(str(path), "a recording"), advice)


def _speech() -> Iterator[Finding]:
    from altiverse.voices.files import installed_voices, need_piper

    try:
        need_piper()
    except AltiverseError as error:
        yield Finding("Piper is not installed, so text is only mouthed", f"{str(error)[0].upper()}{str(error)[1:]}.")
        return
    if names := sorted(installed_voices()):
        yield Finding(f"Piper has the voices {', '.join(names)}")
    else:
        yield Finding("Piper has no voice yet", 'Assign one to download it: ada.voice = "en_US-ljspeech-medium".')


def _network() -> Iterator[Finding]:
    urls = [url for kind, url in urllib.request.getproxies().items() if kind in ("ws", "wss", "http", "https", "socks")]
    proxies = {url.rpartition("@")[2] for url in urls}  # this report gets pasted in public, so no password
    yield Finding(f"relays are reached through {', '.join(sorted(proxies))}" if proxies else "no proxy is set")
