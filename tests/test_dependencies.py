"""What we declare, and the options that we give to our dependencies, avoid their known traps."""

import ast
import math
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import networkx
import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from altiverse_kernels.jit import kernel

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
OURS = ("altiverse", "altiverse_kernels", "hfusm", "skeleton", "face", "ui_mirror", "content")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


def required_on(python):
    requirements = map(Requirement, PROJECT["dependencies"])
    needed = [each for each in requirements if not each.marker or each.marker.evaluate({"python_version": python})]
    return {canonicalize_name(each.name): each.specifier for each in needed}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_all_that_we_import_is_declared():
    extras = [Requirement(line).name for lines in PROJECT["optional-dependencies"].values() for line in lines]
    declared = {*required_on("3.13"), *map(canonicalize_name, extras), "llvmlite"}  # numba pins its own llvmlite
    imported = {name for package in OURS for path in (ROOT / package).rglob("*.py") for name in imports_of(path)}
    providers = packages_distributions()
    foreign = sorted(imported - {*OURS, *sys.stdlib_module_names})
    assert "numba" in foreign
    assert [name for name in foreign if not declared & set(map(canonicalize_name, providers.get(name, [name])))] == []


@pytest.mark.parametrize("python", PYTHONS)
def test_each_python_gets_what_installs_and_imports_on_it(python):
    required = required_on(python)
    assert {"scipy", "networkx", "packaging"} <= required.keys()  # scikit-fuzzy needs them, and does not say so
    assert ("audioop-lts" in required) == (python >= "3.13")  # pydub needs what 3.13 dropped
    assert ("5.1.1" in required.get("pocketsphinx", ())) == (python in ("3.11", "3.13"))  # it has no other wheels
    assert ("8.3.0" if python != "3.11" else "7.0.0") in required["ursina"]
    assert not {"espeakng-loader", "piper-tts", "meshoptimizer"} & required.keys()  # GPL, or with no wheels


def test_no_python_version_file_is_shipped():
    """It breaks a `uv` that pyenv installed."""
    assert not (ROOT / ".python-version").exists()


@kernel
def _count_oddities(values, divisor):
    return int(math.isnan(values[0])) + int(math.isinf(values[1] / divisor))


def test_kernels_see_nan_and_divide_by_zero_without_raising():
    assert _count_oddities(np.array([math.nan, 1.0]), 0.0) == 2
    assert _count_oddities(np.array([1.0, 1.0]), 2.0) == 0


def test_no_modules_import_each_other_even_for_types():
    graph = grimp.build_graph(*OURS, cache_dir=None)
    imports = networkx.DiGraph((a, b) for a in graph.modules for b in graph.find_modules_directly_imported_by(a))
    assert len(imports) > 100
    assert [modules for modules in networkx.strongly_connected_components(imports) if len(modules) > 1] == []
