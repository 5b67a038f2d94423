"""What every test shares: public data, outside programs, and the rule that CI skips nothing."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Before numba is imported: in a kernel, a bad index would otherwise corrupt memory in silence.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and the workers fill the cores already

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("ALTIVERSE_TEST_DATA") or ROOT.parent / "shared" / "data")


@pytest.fixture(scope="session")
def data():
    """The folder of public avatars, motion, speech and fuzzy tables."""
    if not DATA.is_dir():
        pytest.skip(f"the public test data is not in {DATA}; ALTIVERSE_TEST_DATA names another folder")
    return DATA


@pytest.fixture(scope="session")
def program():
    """Find a program on the PATH, or skip."""

    def find(name):
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture(scope="session", autouse=True)
def private_config(tmp_path_factory):
    """Tests never touch the user's own profile, and actors do not find the user's voices."""
    os.environ.pop("ALTIVERSE_VOICES", None)
    os.environ["HF_HUB_CACHE"] = str(tmp_path_factory.mktemp("hub"))
    os.environ["ALTIVERSE_CONFIG"] = str(tmp_path_factory.mktemp("config"))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return (os.cpu_count() or 1) + 1  # the network's tests mostly wait


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


def _fail_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI may not skip: {report.longrepr}"
    return report
