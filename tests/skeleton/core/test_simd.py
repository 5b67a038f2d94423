"""The vectors against numpy. They become different instructions on each processor, so `.ci/arm64` runs this too."""

import numpy as np

from altiverse_kernels.jit import kernel
from skeleton.core.simd import any_of, load, load_columns, root, smaller, store, store_columns, total, with_sign


@kernel
def _exercise(values, out, items):
    a, b = load(values, (0, 0)), load(values, (1, 0))
    store(out, (0, 0), (a * b - 2.0) / (1.0 + b * b))
    store(out, (1, 0), with_sign(root(a * a + b * b), b))
    store(out, (2, 0), smaller(a, b))
    x, y, z = load_columns(values, (0, 0), 3)
    store_columns(items, (0, 0), 4, (z, y, x, a))
    return total(a), any_of(a), any_of(load(values, (3, 0)))


def test_vectors_agree_with_numpy():
    values = np.random.default_rng(0).normal(size=(4, 8)).astype(np.float32)
    values[3] = 0
    out, items = np.zeros((3, 8), np.float32), np.zeros((8, 4), np.float32)
    summed, some, none = _exercise(values, out, items)
    a, b = values[:2]
    assert np.allclose(out, [(a * b - 2) / (1 + b * b), np.copysign(np.hypot(a, b), b), np.minimum(a, b)], atol=1e-5)
    assert (items == np.column_stack([values[:3].reshape(8, 3)[:, ::-1], a])).all()
    assert np.isclose(summed, a.sum()) and some and not none
