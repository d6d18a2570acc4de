"""The part of a backtest's page that says whether the models differ by more than noise."""

import numpy as np
import pandas as pd
from scipy import special

from bayeselo.glossary import SCORES, model_title
from bayeselo.report.table import Table, count_column, number_column, text_column

MAIN_SCORE = "crps"
CONFIDENCE = 0.95


def build_difference_table(differences: pd.DataFrame) -> Table | None:
    """Return the table of MAIN_SCORE from `Backtest.differences`, or `None` if only one model was scored."""
    rows = differences[differences["score"] == MAIN_SCORE]
    if rows.empty:
        return None
    verdicts = [describe_difference(row.difference, row.standard_error, row.cycle_count) for row in rows.itertuples()]
    columns = [
        text_column("Model", rows["model"].map(model_title)),
        number_column("Difference", rows["difference"], "+z.3f"),
        number_column("Standard error", rows["standard_error"], ".3f"),
        count_column("Cycles", rows["cycle_count"]),
        text_column("Verdict", verdicts),
    ]
    title = f"{SCORES[MAIN_SCORE].title}, less that of “{model_title(rows['baseline'].iloc[0])}”"
    caption = (
        "Below zero is better. Each cycle counts once, with its dates averaged. More than noise means that the "
        f"difference’s {CONFIDENCE:.0%} interval excludes zero. differences.csv has the other scores."
    )
    return Table(title, columns, caption)


def describe_difference(difference: float, standard_error: float, cycle_count: int) -> str:
    """Return the verdict on a paired `difference` in a score for which lower is better, by Student's t."""
    if np.isnan(standard_error):
        return "One cycle cannot tell"
    if abs(difference) <= standard_error:
        return "A tie: within one standard error"
    direction = "Better" if difference < 0 else "Worse"
    critical_value = special.stdtrit(cycle_count - 1, (1 + CONFIDENCE) / 2)
    if abs(difference) <= critical_value * standard_error:
        return f"{direction} by over one standard error, which may be noise"
    return f"{direction}, by more than noise"
