"""The system's capture devices, through miniaudio. Listing them opens none."""

import os
import plistlib
import sys
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, NamedTuple

import miniaudio

from altiverse.errors import AltiverseError, unknown

_PERIOD, _PERIODS = 10, 30  # milliseconds; enough of them to wait out a frame that holds the interpreter


class CaptureDevice(NamedTuple):
    name: str
    id: Any
    is_default: bool
    is_loopback: bool  # it records what the speakers play


class _Listing(miniaudio.Devices):  # type: ignore[misc]
    def _get_info(self, device_type: Any, device_info: Any) -> dict[str, Any]:
        """miniaudio's own opens each device to learn its formats, and gives up on all of them if one is busy."""
        return {"default": bool(device_info.isDefault)}

    def __del__(self) -> None:
        if self._context:
            super().__del__()


def _backends() -> list[Any]:
    """Left to itself miniaudio falls back on its null back end, which would pass for a silent microphone."""
    known = {backend.name.lower(): backend for backend in miniaudio.Backend}
    if chosen := os.environ.get("ALTIVERSE_MICROPHONE_BACKEND", "").lower():
        if chosen not in known:
            raise unknown("ALTIVERSE_MICROPHONE_BACKEND", chosen, known)
        return [known[chosen]]
    if sys.platform == "linux":  # with no card, ALSA fills the console with complaints
        return [known["pulseaudio"], *([known["alsa"]] if Path("/dev/snd").exists() else [])]
    return [backend for name, backend in known.items() if name not in ("null", "custom")]


def capture_devices() -> list[CaptureDevice]:
    """The system's default comes first, and loopbacks last. No two have the same name."""
    try:
        listing = _Listing(_backends())
        entries = listing.get_captures()
    except miniaudio.MiniaudioError:
        return []
    found: dict[str, CaptureDevice] = {}
    for entry in entries:
        names = (entry["name"][:190] + f" ({count})" * (count > 1) for count in range(1, len(entries) + 1))
        name = next(name for name in names if name not in found)
        system_name = bytes(miniaudio.ffi.buffer(entry["id"])).partition(b"\0")[0]
        is_loopback = listing.backend == "PulseAudio" and system_name.endswith(b".monitor")
        found[name] = CaptureDevice(name, entry["id"], entry["default"], is_loopback)
    return sorted(found.values(), key=lambda device: (device.is_loopback, not device.is_default))


def find_device(name: str | None) -> CaptureDevice:
    """With no microphone, PulseAudio's default is a loopback, which must not be sent to a room unless it is named."""
    for device in capture_devices():
        if device.name == name or (name is None and not device.is_loopback):
            return device
    raise AltiverseError("no microphone is plugged in" if name is None else f'"{name}" is not plugged in')


def _check_app_bundle() -> None:
    """macOS ends an app that opens a microphone without having said what for."""
    file = Path(sys.executable).parent.parent / "Info.plist"
    is_bundle = getattr(sys, "frozen", False) and file.is_file()
    if is_bundle and "NSMicrophoneUsageDescription" not in plistlib.loads(file.read_bytes()):
        raise AltiverseError("this game may not use a microphone: its Info.plist has no NSMicrophoneUsageDescription")


def start_capture(device: CaptureDevice, rate: int, deliver: Callable[[Any], None]) -> Callable[[], None]:
    """`deliver` gets mono floats on the system's thread. Returns what closes the device."""

    def blocks() -> Generator[None, Any, None]:
        while True:
            deliver((yield))

    _check_app_bundle()
    next(receiver := blocks())
    try:
        # By its id even if it is the default, or else unplugging it would hand the stream to some other device.
        opened = miniaudio.CaptureDevice(
            miniaudio.SampleFormat.FLOAT32, 1, rate, _PERIOD, device.id, _PERIODS, _backends(), app_name="Altiverse"
        )
        try:
            opened.start(receiver)
        except miniaudio.MiniaudioError:
            opened.close()
            raise
    except miniaudio.MiniaudioError:
        raise AltiverseError(
            f'"{device.name}" cannot be opened: another program has it, or the system does not allow it'
        ) from None
    close: Callable[[], None] = opened.close
    return close
