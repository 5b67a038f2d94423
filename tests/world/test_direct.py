import numba
import numpy as np
import pytest

from altiverse_kernels.direct import direct
from altiverse_kernels.jit import KERNELS, kernel
from altiverse_kernels.threads import split_kernel


def add(rows, values, amount):
    for row in rows:
        values[row] += amount


@pytest.fixture
def declare():
    known = list(KERNELS)
    yield lambda decorator: direct(decorator(add))
    KERNELS[:] = known


@pytest.mark.parametrize("decorator", [kernel, split_kernel])
def test_in_a_game_later_calls_go_straight_to_the_machine_code(declare, decorator, monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 0)
    compiled, values = declare(decorator), np.zeros(3)
    compiled(np.array([0, 2], np.int32), values, 1.0)
    compiled(np.array([1, 2], np.int32), values, 2)
    assert values.tolist() == [1, 2, 3]
    assert len(compiled.signatures) == 1, "numba would have compiled another for the whole number"


def test_under_bounds_checks_other_types_are_refused(declare, monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    compiled, rows = declare(kernel), np.zeros(1, np.int32)
    compiled(rows, np.zeros(4), 1.0)
    with pytest.raises(TypeError, match="always have the same types"):
        compiled(rows, np.zeros(4)[::2], 1.0)
