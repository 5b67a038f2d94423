"""Finding and downloading voices, from a hub that the test runs."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from altiverse import AltiverseError
from altiverse.voices import PiperVoice, fetch_voice, installed_voice, installed_voices
from altiverse.voices.files import has_piper

SETTINGS = json.dumps({"audio": {"sample_rate": 22050}, "phoneme_id_map": {}}).encode()
GAME = """
import huggingface_hub.constants
from altiverse import AltiverseError
from altiverse.voices import fetch_voice, installed_voices
assert installed_voices() == {}
assert fetch_voice("pt_BR-tugão-low").stat().st_size == 100_000
assert list(installed_voices()) == ["pt_BR-tugão-low"] and fetch_voice("pt_BR-tugão-low")
told = []
fetch_voice("pt_BR-tugão-high", lambda done, total: told.append((done, total)))
assert told[-1] == (100_000, 100_000)
try:
    fetch_voice("pt_BR-tugao-low")
except AltiverseError as error:
    print(ascii(error))
"""


def install(folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.onnx.json").write_bytes(SETTINGS)
    (folder / f"{name}.onnx").write_bytes(b"not a model")
    return folder / f"{name}.onnx"


def test_a_named_voice_is_downloaded_once_with_a_bar_and_nothing_is_reported(tmp_path):
    pytest.importorskip("huggingface_hub")
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, self.path, self.headers))
            body = SETTINGS if self.path.endswith(".json") else bytes(100_000)
            self.send_response(404 if "tugao" in self.path else 200)
            self.send_header("X-Error-Code", "EntryNotFound" if "tugao" in self.path else "")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(self.path.rpartition("/")[2].encode()).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        settings |= {"HF_TOKEN": "made-up", "AI_AGENT": "made-up", "NO_PROXY": "127.0.0.1", "HF_HUB_OFFLINE": "0"}
        environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name} | settings
        game = subprocess.run([sys.executable, "-c", GAME], env=environment, capture_output=True, errors="replace")
        hub.shutdown()
    assert game.returncode == 0, game.stderr
    assert "has no voice" in game.stdout and "did you mean" in game.stdout
    assert "-low: 100%" in game.stderr and "-high" not in game.stderr
    assert [path.rpartition("-")[2] for command, path, _ in requests if command == "GET"] == [
        *("low.onnx.json", "low.onnx", "high.onnx.json", "high.onnx")
    ]
    for _, path, headers in requests:
        assert path.startswith("/rhasspy/piper-voices/resolve/") and "made-up" not in str(headers)
        assert "agent/" not in headers["User-Agent"]


@pytest.mark.skipif(not has_piper(), reason="piper-tts is not installed")
def test_voices_are_found_in_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))  # this machine may have downloaded some
    assert installed_voice() is None
    german, own = install(tmp_path / "de", "de_DE-karl-low"), install(tmp_path / "own", "en_GB-mine")
    assert fetch_voice(german) == fetch_voice(tmp_path / "de") == fetch_voice(f"{german}.json") == german
    monkeypatch.setenv("ALTIVERSE_VOICES", str(tmp_path))
    assert installed_voices() == {"de_DE-karl-low": german, "en_GB-mine": own}
    assert fetch_voice("de_DE-karl-low") == german
    assert (installed_voice("en_US-john-medium", "en"), installed_voice("fr")) == ("en_GB-mine", None)
    for wrong, cause in ((tmp_path, "several voices"), ("en_GB-mien", 'did you mean "en_GB-mine"')):
        with pytest.raises(AltiverseError, match=cause):
            fetch_voice(wrong)
    with pytest.raises(AltiverseError, match="has no speaker 'Bo'"):
        PiperVoice(german, speaker="Bo")
    (tmp_path / "own" / "en_GB-mine.onnx.json").write_text("[]")
    with pytest.raises(AltiverseError, match="is not a Piper voice's settings"):
        PiperVoice(own)


def test_without_piper_the_error_names_the_extra_and_nothing_is_downloaded(tmp_path, monkeypatch):
    install(tmp_path, "en_GB-mine")
    monkeypatch.setenv("ALTIVERSE_VOICES", str(tmp_path))
    monkeypatch.setitem(sys.modules, "piper", None)
    assert installed_voice() is None
    with pytest.raises(AltiverseError, match=r"GPL.*\[voices\]"):
        PiperVoice("en_US-john-medium")
