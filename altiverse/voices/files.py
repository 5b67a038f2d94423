"""Where Piper's voices are: in a folder, in the Hugging Face cache, or still on the hub."""

import importlib.util
import io
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError, suggest

REPOSITORY = "rhasspy/piper-voices"
Progress = Callable[[int, int], object]  # bytes so far, and in all
_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>x_low|low|medium|high)")
_EXTRA = 'in Altiverse\'s folder, run pip install ".[voices]"'


def has_piper() -> bool:
    return all(_can_import(module) for module in ("piper", "onnx", "onnxruntime"))


def need_piper() -> None:
    if not has_piper():
        raise AltiverseError(f"a Piper voice needs piper-tts, which is under the GPL and so is an extra: {_EXTRA}")


def installed_voices() -> dict[str, Path]:
    """By name, those in the folders of `ALTIVERSE_VOICES` and those that have been downloaded. It asks no server."""
    folders = [Path(folder) for folder in os.environ.get("ALTIVERSE_VOICES", "").split(os.pathsep) if folder]
    found: dict[str, Path] = {}
    for folder in (*folders, _hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots"):
        for model in _models_in(folder):
            found.setdefault(model.stem, model)
    return found


def installed_voice(*wanted: str) -> str | None:
    """The first that can speak with no download, of these names or languages ("en", "en_GB"); with none, any."""
    names = sorted(installed_voices()) if has_piper() else []
    for wish in (checks.text("a voice's name", each) for each in wanted or ("",)):
        for name in names:
            if wish in ("", name) or name.startswith((f"{wish}_", f"{wish}-")):
                return name
    return None


def fetch_voice(voice: str | os.PathLike[str], progress: Progress | None = None) -> Path:
    """The model file of a voice, given its name, its file or its folder. A name that is not installed is downloaded."""
    text = checks.path("a voice", voice)
    path, name = Path(text).expanduser(), _NAME.fullmatch(text)
    if progress is not None:
        checks.function("progress", progress)
    try:
        if path.is_dir() and (models := _models_in(path)):
            if len(models) > 1:
                raise AltiverseError(f"{path} holds several voices: name one of their files, such as {models[0].name}")
            return models[0].absolute()
        for model in (Path(text.removesuffix(".json")).expanduser(), Path(f"{path}.onnx")):
            if model.is_file():
                return model.absolute()
    except OSError as error:
        raise AltiverseError(f"{text:.200}: cannot read the voice: {error.strerror}") from None
    installed = installed_voices()
    if text in installed:
        return installed[text]
    if name is None:
        raise AltiverseError(
            f'there is no voice "{text:.200}": give a Piper voice\'s name, such as "en_US-ljspeech-medium", '
            f"its .onnx file, or a folder with that and its .onnx.json{suggest(text, installed)}"
        )
    return _download(text, "{language}/{locale}/{speaker}/{quality}".format_map(name.groupdict()), progress)


def read_settings(model: Path) -> dict[str, Any]:
    file = Path(f"{model}.json")
    try:
        settings: dict[str, Any] = json.loads(file.read_bytes())
        checks.number("its sample rate", settings["audio"]["sample_rate"], 4000, 384_000)
        checks.instance("its phoneme_id_map", settings["phoneme_id_map"], dict)
    except OSError as error:
        raise AltiverseError(f"{model} needs its settings beside it, in {file.name}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, RecursionError, AltiverseError) as error:
        raise AltiverseError(f"{file} is not a Piper voice's settings: {error!r:.200}") from None
    return settings


def _can_import(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False


def _models_in(folder: Path) -> list[Path]:
    return sorted(model for model in folder.rglob("*.onnx") if model.is_file() and Path(f"{model}.json").is_file())


def _hub_cache() -> Path:
    """Where the hub's client keeps files. Asking it would cost half a second of imports."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.path.expandvars(os.environ.get("HF_HUB_CACHE") or Path(home, "hub"))).expanduser()


def _download(name: str, folder: str, progress: Progress | None) -> Path:
    if not _can_import("huggingface_hub"):
        raise AltiverseError(f'the voice "{name}" is not installed, and to download it needs an extra: {_EXTRA}')
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants, errors, hf_hub_download
    from tqdm import tqdm

    constants.HF_HUB_DISABLE_TELEMETRY = True  # the game may have imported it first

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            file = sys.stderr if progress is None and sys.stderr else io.StringIO()
            super().__init__(*arguments, **options | {"desc": name, "disable": False, "file": file})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if progress is not None:
                progress(int(self.n), int(self.total or 0))

    def fetch(suffix: str, **options: Any) -> Path:
        file = f"{folder}/{name}{suffix}"
        return Path(hf_hub_download(REPOSITORY, file, cache_dir=_hub_cache(), token=False, **options))

    try:
        settings = fetch(".onnx.json")
        return fetch(".onnx", tqdm_class=Bar, revision=settings.parents[4].name)  # so that both are in one snapshot
    except errors.RemoteEntryNotFoundError:
        raise AltiverseError(f'{REPOSITORY} has no voice "{name}"{suggest(name, installed_voices())}') from None
    except Exception as error:  # the client passes on whatever its transport raises
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise AltiverseError(f'the voice "{name}" could not be downloaded from {REPOSITORY}: {cause:.300}') from error
