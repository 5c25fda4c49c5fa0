import numpy as np
import pytest
from scipy import stats

from fastnoise.metrics.bootstrap import interval, paired_test, resampled_sums


def mean_draw(values, resamples=1000, seed=1):
    return resampled_sums({"x": values}, resamples, seed)["x"] / len(values)


def test_the_interval_agrees_with_scipys_percentile_bootstrap():
    values = np.random.default_rng(1).exponential(20, 300)
    theirs = stats.bootstrap([values], np.mean, method="percentile", rng=1).confidence_interval
    ours = interval(mean_draw(values, 10_000))
    assert ours.value == pytest.approx(values.mean())
    assert ours[1:] == pytest.approx(tuple(theirs), abs=0.15)


def test_the_p_value_agrees_with_a_paired_t_test_on_normal_data():
    random = np.random.default_rng(2)
    first = random.normal(50, 20, 500)
    second = first + random.normal(0.3, 4, 500)
    ours = paired_test(mean_draw(second, 10_000) - mean_draw(first, 10_000))
    assert ours.p == pytest.approx(stats.ttest_rel(second, first).pvalue, abs=0.015)


def test_a_seed_gives_the_same_resamples_whatever_their_number():
    values = np.arange(3000.0)
    assert (mean_draw(values, 1000)[:101] == mean_draw(values, 100)).all()
    assert (mean_draw(values, 100, seed=2) != mean_draw(values, 100)).any()


def test_rounding_error_is_no_difference():
    assert paired_test(np.full(1001, 0.1 + 0.2 - 0.3)) == (0, 0, 0, 1)
