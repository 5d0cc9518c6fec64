"""The statistics against other people's implementations, and by simulation."""

import random
import sys
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, skew
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint
from support import ROOT

from clinic_eval.analysis.estimates import Estimate, Interval, clustered_mean, corrected_interval
from clinic_eval.analysis.gaps import finding
from clinic_eval.analysis.kappa import cohen_kappa, krippendorff_alpha, weighted_kappa
from clinic_eval.suites.sample import Selection, open_selection
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.masks import skewness

sys.path.append(str(ROOT / "benchmarks"))
import intervals

marks = st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=3, max_size=40)


def rate_interval(hits, n):
    return clustered_mean([place < hits for place in range(n)], range(n)).interval()


@given(st.integers(1, 300), st.floats(0, 1))
def test_independent_items_get_agresti_coull(n, share):
    hits = round(n * share)
    found = rate_interval(hits, n)
    assert (found.low, found.high) == pytest.approx(proportion_confint(hits, n, method="agresti_coull"), abs=1e-9)


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(2, 5))
def test_copies_of_one_answer_add_no_certainty(passes, copies):
    once = clustered_mean(passes, range(len(passes))).interval()
    often = clustered_mean(passes * copies, list(range(len(passes))) * copies).interval()
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_exact_coverage_for_fifty_items():
    found = [rate_interval(hits, 50) for hits in range(51)]

    def covered(rate):
        return sum(binom.pmf(hits, 50, rate) for hits, each in enumerate(found) if each.low <= rate <= each.high)

    assert 0.93 <= fmean(map(covered, intervals.MIDDLE)) <= 0.97
    assert min(map(covered, intervals.EDGES)) >= 0.93


def test_simulated_reports_cover_the_truth_and_seldom_show_a_false_gap():
    sample, draw = (
        open_selection(
            Selection(tasks=[task.id for task in all_tasks().values() if task.dimension], languages=["en", "bn", "sw"])
        ),
        random.Random(1),
    )
    found = [intervals.coverage(sample, rate, 15, draw) for rate in intervals.MIDDLE]
    for kind in ("task value, one language", "task trust, one language", "dimension trust, one language"):
        assert 0.93 <= fmean(each[kind] for each in found) <= 0.975, kind
    assert intervals.false_alarms(sample, (0.3, 0.6, 0.9), 30, draw) <= 0.05


@pytest.mark.parametrize(
    ("low", "high", "word"),
    [(-0.3, -0.01, "worse"), (0.01, 0.3, "better"), (-0.05, 0.04, "no gap"), (-0.2, 0.01, "too few items to tell")],
)
def test_no_gap_is_kept_apart_from_too_few_items(low, high, word):
    assert finding(Interval((low + high) / 2, low, high)) == word


@given(marks)
def test_kappas_match_scikit_learn(pairs):
    if len({mark for pair in pairs for mark in pair}) == 1:
        assert cohen_kappa(pairs) is None and weighted_kappa(pairs) is None
        return
    first, second = zip(*pairs, strict=True)
    kappa = cohen_kappa(pairs)
    assert kappa.value == pytest.approx(cohen_kappa_score(first, second)) and kappa.low <= kappa.value <= kappa.high
    assert weighted_kappa(pairs) == pytest.approx(
        cohen_kappa_score(first, second, weights="quadratic", labels=range(1, 6))
    )


def test_alpha_matches_krippendorffs_worked_example():
    units = [
        [1, 1, 1],
        [2, 2, 3, 2],
        [3] * 4,
        [3] * 4,
        [2] * 4,
        [1, 2, 3, 4],
        [4] * 4,
        [1, 1, 2, 1],
        [2] * 4,
        [5] * 3,
        [1, 1],
        [3],
    ]
    assert krippendorff_alpha(units) == pytest.approx(0.849, abs=0.001)


@given(st.lists(st.integers(1, 30), min_size=2, max_size=9).filter(lambda counts: len(set(counts)) > 1))
def test_skewness_matches_scipy(counts):
    assert skewness([str(name) for name, count in enumerate(counts) for _ in range(count)]) == pytest.approx(
        skew(counts), abs=1e-9
    )


@pytest.mark.parametrize("missed", [0.02, 0.3])
def test_a_corrected_rate_covers_the_truth_although_the_grader_is_biased(missed):
    draw, held = np.random.default_rng(0), []
    labelled = (np.arange(400) < 50).astype(float)
    for _ in range(400):
        true = (draw.random(400) < 0.6).astype(float)
        graded = true * (draw.random(400) > missed)
        found = corrected_interval(
            Estimate.mean(graded, np.ones(400)), Estimate.mean((graded - true) * labelled, labelled)
        )
        held.append(found.low <= 0.6 <= found.high)
    assert fmean(held) >= 0.93
