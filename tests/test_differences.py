"""Scores paired by cycle, and the verdict on them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayeselo.evaluate.differences import compute_differences
from bayeselo.report.backtest_differences import describe_difference


def test_each_cycle_counts_once_however_many_forecasts_it_has():
    keys = [(2016, "president", 1), (2016, "president", 30), (2016, "senate", 1), (2018, "senate", 1)]
    keys += [(2020, "president", 1), (2022, "senate", 1)]
    forecasts = pd.DataFrame(keys, columns=["cycle", "office", "days"])
    baseline = forecasts.assign(model="old", crps=2.0)
    other = forecasts[:-1].assign(model="new", crps=[1.0, 2.0, 1.0, 2.5, 1.8])
    row = compute_differences(pd.concat([baseline, other]), "old", ["crps"]).iloc[0]
    by_cycle = [(-0.5 - 1) / 2, 0.5, -0.2]
    assert row[["model", "baseline", "score", "cycle_count"]].tolist() == ["new", "old", "crps", 3]
    assert row["difference"] == pytest.approx(np.mean(by_cycle))
    assert row["difference"] / row["standard_error"] == pytest.approx(stats.ttest_1samp(by_cycle, 0).statistic)


def test_one_model_has_no_differences():
    scores = pd.DataFrame({"model": ["mrf"], "cycle": 2016, "days": 1, "crps": 1.0})
    assert compute_differences(scores, "mrf", ["crps"]).empty


@pytest.mark.parametrize(
    ("difference", "standard_error", "cycle_count", "expected"),
    [
        (-0.9, 1, 7, "A tie"),
        (-2.4, 1, 7, "Better by over one standard error"),  # the 97.5th percentile of t with 6 degrees is 2.447
        (2.5, 1, 7, "Worse, by more than noise"),
        (5, np.nan, 1, "One cycle cannot tell"),
    ],
)
def test_the_verdict_follows_students_t(difference, standard_error, cycle_count, expected):
    assert describe_difference(difference, standard_error, cycle_count).startswith(expected)
