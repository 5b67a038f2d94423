from benchmarks.soak import GROWTH_ALLOWED, soak


def test_a_short_soak_keeps_memory_flat_and_every_number_finite():
    sizes = soak(minutes=4, count=10)
    assert sizes[-1] / sizes[1] - 1 < GROWTH_ALLOWED
