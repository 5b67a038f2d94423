"""One helper, run as plain Python a row at a time and as a kernel eight at a time."""

import math

import numba
import numpy as np
import pytest

from altiverse_kernels.jit import inlined, kernel
from altiverse_kernels.threads import scratch
from skeleton.core.lanes import IN_ORDER, anywhere, each, eight, looked_up, where
from skeleton.core.maths import smoothstep
from skeleton.gait.trajectory import record

_ROW = record("a b", "flag", pair=2)
_NOTE = record("age")


@inlined
def _work(row, gain, note, out):
    low, high = where(row.flag & (row.a < row.b), (row.a, 2.0), (-row.b, row.pair[1]))
    out[0, 1] = smoothstep(-1.0, gain, low) + math.copysign(math.sqrt(abs(high)), row.pair[0]) ** 3
    if anywhere(~row.flag | (row.a >= 1.0)):
        out[1, 0] += where(~row.flag | (row.a >= 1.0), note.age, 0.0)
    row.b -= max(low, 0.1)


@kernel
def _work_all(rows, table, kinds, gains, times, out):
    notes = scratch((8, 2), _NOTE)
    for start in range(0, len(rows), 8):
        for lane, row in enumerate(rows[start : start + 8]):
            notes[lane, 1].age = times[row] - 1e9
        group = eight(rows, start)
        _work(each(table, group), each(gains, looked_up(kinds, group)), each(notes, IN_ORDER)[1], each(out, group))


def test_eight_rows_at_a_time_agree_with_one_at_a_time():
    chance, table = np.random.default_rng(0), np.zeros(30, _ROW)
    table["a"], table["b"], table["pair"] = *chance.normal(size=(2, 30)), chance.normal(size=(30, 2))
    table["flag"] = chance.random(30) < 0.6
    rows, kinds = chance.permutation(30)[:19].astype(np.int32), chance.integers(0, 3, 30).astype(np.int32)
    gains, times, out = np.array([0.5, 1.0, 2.0]), 1e9 + chance.random(30), np.ones((30, 2, 2), np.float32)
    expected, one_by_one = out.copy(), table.copy().view(np.recarray)
    for row in rows:
        _work(one_by_one[row], gains[kinds[row]], np.rec.array([(times[row] - 1e9,)], _NOTE)[0], expected[row])
    _work_all(rows, table, kinds, gains, times, out)
    assert out == pytest.approx(expected, abs=1e-5) and table["b"] == pytest.approx(one_by_one.b, abs=1e-6)
    if numba.config.BOUNDSCHECK:  # which the run under Wine goes without
        with pytest.raises(IndexError):
            _work_all(rows, table, kinds + 3, gains, times, out)
