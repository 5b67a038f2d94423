"""What a macOS app bundle must say of itself."""

import functools
from typing import Any

_USE = {"NSMicrophoneUsageDescription": "Other players hear your voice while you choose to talk."}


@functools.cache
def describe_microphone_use() -> None:
    """PyInstaller has no option or hook for Info.plist, so this goes under the `info_plist` of a spec's BUNDLE."""
    from PyInstaller.building.osx import BUNDLE

    original = BUNDLE.__init__

    def with_description(self: Any, *parts: Any, info_plist: dict[str, Any] | None = None, **options: Any) -> None:
        original(self, *parts, info_plist=_USE | (info_plist or {}), **options)

    BUNDLE.__init__ = with_description
