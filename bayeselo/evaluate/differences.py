"""Whether one model's scores differ from another's by more than noise.

A score is averaged within an election, over its dates; then within a cycle, over its offices; then over cycles.
Contests err together, so a cycle is one observation, and differences are paired by cycle.
"""

from collections.abc import Sequence

import pandas as pd

COMPARED_SCORES = ("crps", "rmse", "brier", "log_loss", "joint", "crps_battlegrounds", "national_crps")
COLUMNS = ["model", "baseline", "score", "difference", "standard_error", "cycle_count"]


def compute_differences(
    scores: pd.DataFrame, baseline: str, score_names: Sequence[str] = COMPARED_SCORES
) -> pd.DataFrame:
    """Return each other model's mean score less that of `baseline`, with its standard error.

    Only forecasts that both models made and scored count. With one cycle, `standard_error` is missing.

    Args:
        scores: A row for each `model`, `cycle` and `days`, and for each `office` if it has that column.
        baseline: The name of one of the models.
        score_names: The columns of `scores` to compare.
    """
    election_keys = [key for key in ("cycle", "office") if key in scores]
    by_model = {
        model: rows.set_index([*election_keys, "days"])[list(score_names)].astype(float)
        for model, rows in scores.groupby("model", sort=False)
    }
    baseline_scores = by_model.pop(baseline)
    rows = []
    for model, model_scores in by_model.items():
        by_election = (model_scores - baseline_scores).groupby(election_keys).mean()
        by_cycle = by_election.groupby("cycle").mean()
        for name, differences in by_cycle.dropna(axis=1, how="all").items():
            rows.append([model, baseline, name, differences.mean(), differences.sem(), differences.count()])
    return pd.DataFrame(rows, columns=COLUMNS)
