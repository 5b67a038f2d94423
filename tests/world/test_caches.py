"""The kernel cache and the cold start. What would take a whole compile runs on tiny kernels instead."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from altiverse import World
from altiverse.startup.progress import NOTICE
from altiverse.warmup import rehearse

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("altiverse", "altiverse_kernels", "hfusm", "skeleton", "face")

FILES = {
    "skeleton/gains/__init__.py": "from .values import GAIN as GAIN\n",
    "skeleton/gains/values.py": "GAIN = 3\n",
    "skeleton/sums.py": """
from skeleton import gains
from altiverse_kernels.jit import helper

@helper
def scaled(x):
    return x * gains.GAIN
""",
    "skeleton/tiny.py": """
import os, sys, time
from numba.core import event
from altiverse_kernels.jit import kernel
from skeleton.sums import scaled

class Witness(event.Listener):
    def on_start(self, compiling):
        name, is_worker = compiling.data["dispatcher"].__name__, sys.argv[0].endswith("worker.py")
        if is_worker and name == os.environ.get("CRASH_AT"):
            os._exit(139)
        while is_worker and name == "second" and os.path.exists(os.environ.get("HOLD", "")):
            time.sleep(0.05)
        with open(os.environ["COMPILES"], "a") as log:
            log.write(f"{name} {'worker' if is_worker else 'game'}\\n")
    def on_end(self, compiling):
        pass

event.register("numba:compile", Witness())

@kernel
def first(x: int) -> int:
    return scaled(x)

@kernel
def second(x: float) -> tuple[float, bool]:
    return x / 2, x > 0

LATER = (second,)

def rehearse():
    half, positive = second(float(first(1)))
""",
    # Unguarded, as games are.
    "game.py": """
import json, os, sys
from altiverse.startup import compiling
from altiverse.startup.loading import load_kernels
from skeleton.tiny import first, second

compiling.usable_cores = lambda: int(os.environ["CORES"])
exec(os.environ.get("BEFORE", ""))
load_kernels("skeleton.tiny")
exec(os.environ.get("AFTER", ""))
ready = len(first.signatures + second.signatures)
print(json.dumps({"ready": ready, "results": [first(5), *second(3.0)]}))
""",
}
RIGHT = {"ready": 2, "results": [15, 1.5, True]}


class Install:
    def __init__(self, folder):
        self.folder, self.code, self.cache = folder, folder / "code", folder / "cache"
        shutil.copytree(ROOT / "altiverse" / "startup", self.code / "altiverse" / "startup")
        files = {f"{package}/__init__.py": "" for package in ("altiverse", "skeleton", "hfusm", "face")}
        shutil.copytree(ROOT / "altiverse_kernels", self.code / "altiverse_kernels")
        for name, text in (files | FILES | {"hfusm/runtime/tick.py": ""}).items():
            (self.code / name).parent.mkdir(parents=True, exist_ok=True)
            (self.code / name).write_text(text)

    def launch(self, **settings):
        environment = {"ALTIVERSE_CACHE": self.cache, "COMPILES": self.folder / "compiles", "CORES": 2} | settings
        environment = os.environ | {name: str(value) for name, value in environment.items()}
        # Bytecode is checked by the second and by size, so it would hide a quick edit.
        command = [sys.executable, "-B", self.code / "game.py"]
        return subprocess.Popen(command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def play(self, **settings):
        return finish(self.launch(**settings))

    def compiles(self):
        """Each since the last look, as "kernel process"."""
        log = self.folder / "compiles"
        lines = sorted(log.read_text().splitlines()) if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    def stored(self, pattern="*"):
        return sorted((self.cache / "kernels").glob(pattern))


def finish(game):
    output, errors = game.communicate(timeout=300)
    assert game.returncode == 0, errors
    return json.loads(output), errors


@pytest.fixture(scope="module")
def two_first_starts(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("install"))
    games = [install.launch(), install.launch()]
    return install, [finish(game) for game in games], install.compiles()


@pytest.fixture
def cold(tmp_path):
    return Install(tmp_path)


@pytest.fixture
def warm(cold, two_first_starts):
    shutil.copytree(two_first_starts[0].cache, cold.cache)
    return cold


def test_two_games_starting_at_once_share_the_compiling(two_first_starts):
    _, games, compiles = two_first_starts
    assert [answer for answer, _ in games] == [RIGHT, RIGHT]
    assert compiles == ["first worker", "second worker"]


def test_a_first_start_gives_one_notice_and_its_progress(two_first_starts):
    lines = max((errors.splitlines() for _, errors in two_first_starts[1]), key=len)
    assert lines[0] == NOTICE and lines.count(NOTICE) == 1
    assert lines[-1].strip() == "2 of 2 kernels"


def test_a_warm_start_is_silent_and_sets_up_no_compiler_even_in_another_folder(warm):
    check = "import atexit; atexit.register(lambda: 'numba.np.linalg' in sys.modules and os._exit(1))"
    assert warm.play(BEFORE=f"{check}; compiling.ColdStart = None") == (RIGHT, "")
    assert warm.compiles() == []


def flip_a_bit(data):
    """Where it is still a sound pickle, and only the machine code is wrong."""
    at = max(data.find(b"ELF") + 100, 40) if len(data) > 1000 else len(data) // 2
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(("damage", "cores"), [(lambda data: b"", 1), (flip_a_bit, 2)], ids=["emptied", "garbled"])
def test_a_damaged_cache_is_mended(warm, damage, cores):
    for path in warm.stored("*.nbc") + warm.stored("*.plan"):
        path.write_bytes(damage(path.read_bytes()))
    assert warm.play(CORES=cores)[0] == RIGHT
    assert warm.compiles() == [f"{name} {'game' if cores == 1 else 'worker'}" for name in ("first", "second")]
    assert warm.play(BEFORE="compiling.ColdStart = None") == (RIGHT, "")


def test_a_constant_behind_a_re_export_makes_the_cache_stale_and_old_files_go(warm):
    long_ago = time.time() - 40 * 24 * 3600
    old, recent = warm.stored("*.nbc")
    stranger = old.with_name("notes.txt")
    stranger.touch()
    for path in (old, stranger):
        os.utime(path, (long_ago, long_ago))
    (warm.code / "skeleton" / "gains" / "values.py").write_text("GAIN = 4\n")
    assert warm.play(CORES=1)[0]["results"][0] == 20
    assert (old.exists(), recent.exists(), stranger.exists()) == (False, True, True)


def test_a_change_that_no_kernel_draws_on_compiles_nothing(warm):
    with (warm.code / "skeleton" / "gains" / "values.py").open("a") as file:
        file.write("UNUSED = 1\n")
    assert warm.play(CORES=1)[0] == RIGHT
    assert warm.compiles() == []


def test_reordering_the_fields_of_an_argument_makes_the_cache_stale(cold):
    source = """
from collections import namedtuple
from altiverse_kernels.jit import kernel
Pair = namedtuple("Pair", "{}")
@kernel
def gap(pair):
    return pair.high - pair.low
"""
    for fields in ("low high", "high low"):
        (cold.code / "skeleton" / "pairs.py").write_text(source.format(fields))
        call = "from skeleton.pairs import *; print(gap(Pair(low=1, high=3))); sys.exit()"
        assert cold.play(BEFORE=call)[0] == 2


def test_nothing_is_written_to_the_install_and_no_cache_is_needed(cold):
    cold.cache.write_text("a file, under which even root can make nothing")
    before = sorted(cold.code.rglob("*"))
    answer, errors = cold.play()
    assert answer == RIGHT and errors.count(NOTICE) == 1 and "2 of 2" in errors
    assert cold.compiles() == ["first game", "second game"]
    assert sorted(cold.code.rglob("*")) == before


def test_what_crashes_the_workers_is_compiled_by_the_game(warm):
    warm.stored("*.second-*.nbc")[0].unlink()
    assert warm.play(CRASH_AT="second")[0] == RIGHT
    assert warm.compiles() == ["second game"]


@pytest.mark.parametrize("before", ["sys.frozen = True", "sys.executable += '.gone'"])
def test_with_no_python_to_start_the_game_compiles_by_itself(warm, before):
    warm.stored("*.second-*.nbc")[0].unlink()
    assert warm.play(BEFORE=before)[0] == RIGHT
    assert warm.compiles() == ["second game"]


WINDOW = "from altiverse.startup import loading; drawn = []; loading.screens.append(lambda *at: not drawn.append(at))"
BEGAN_EARLY = "assert (drawn[0][0], drawn[-1][0], len(first.signatures), second.signatures) == (0, 1, 1, [])\n"
LET_GO = BEGAN_EARLY + "os.remove(os.environ['HOLD'])\n"


@pytest.mark.parametrize(
    ("after", "crash", "compiler"),
    [
        ("loading.need_all_kernels()", "", "worker"),
        ("import time\nwhile not second.signatures: time.sleep(0.05); load_kernels('skeleton.tiny')", "", "worker"),
        ("loading.need_all_kernels()", "second", "game"),
    ],
    ids=["asked for", "taken up in play", "workers crash"],
)
def test_behind_a_window_the_game_begins_before_the_later_kernels(warm, after, crash, compiler):
    warm.stored("*.second-*.nbc")[0].unlink()
    (hold := warm.folder / "hold").touch()
    assert warm.play(BEFORE=WINDOW, AFTER=LET_GO + after, HOLD=hold, CRASH_AT=crash)[0] == RIGHT
    assert warm.compiles() == [f"second {compiler}"]


def test_a_game_that_has_loaded_its_level_already_waits_for_all(warm):
    warm.stored("*.second-*.nbc")[0].unlink()
    assert warm.play(BEFORE=f"{WINDOW}; loading.need_all_kernels()")[0] == RIGHT


def fresh_python(*arguments):
    result = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_nothing_is_compiled_loaded_or_baked_in_mid_game(data):
    report = json.loads(fresh_python(Path(__file__).with_name("whole_game.py"), data))
    assert report["ready"] > 20
    assert report["late"] == {"unready": [], "compiled": [], "loaded": [], "baked": []}


def test_every_kernel_in_the_source_is_rehearsed_with_one_signature():
    script = """
from altiverse.startup.worker import dry_run
calls = {call for rehearsal in ("altiverse.warmup", "altiverse.actors.steering.warmup") for call in dry_run(rehearsal)}
print(*(kernel.__name__ for kernel, _ in calls))
"""
    sources = [path for name in PACKAGES for path in (ROOT / name).rglob("*.py")]
    defined = [
        name for path in sources for name in re.findall(r"(?m)^@(?:split_)?kernel\ndef (\w+)", path.read_text("utf-8"))
    ]
    assert sorted(fresh_python("-c", script).split()) == sorted(defined)


def test_a_warm_world_imports_nothing_heavy_that_it_does_not_need():
    script = "import sys, altiverse; w = altiverse.World(); w.spawn('Ada').say('Hi'); w.step(1); print(*sys.modules)"
    fresh_python("-c", script)  # which may be the one that fills the cache
    heavy = {"matplotlib", "networkx", "rich", "filelock", "websockets"}
    assert not heavy & set(fresh_python("-c", script).split())


def test_the_rehearsal_also_runs_on_real_kernels_and_keeps_nothing(tmp_path, monkeypatch, caplog):
    with World() as world:
        world.spawn("Ada")
    monkeypatch.setenv("ALTIVERSE_CACHE", str(tmp_path))
    rehearse()
    assert not list(tmp_path.iterdir()) and not caplog.records
