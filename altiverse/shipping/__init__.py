"""What makes `pyinstaller game.py` work. PyInstaller finds the hooks through the entry point `pyinstaller40`."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).with_name("hooks"))]
