"""Charts of comparisons and sensitivity sweeps."""

import numpy as np
import pandas as pd

from bayeselo.glossary import model_title, setting_title
from bayeselo.report.axes import number_axis, percent_axis, row_axis
from bayeselo.report.chart import Chart, Rule, chance_rows, interval_rows
from bayeselo.report.protocols import ComparisonTables, SensitivityTables
from bayeselo.wording import between, capitalised, level

FACTORS = {"× 0.5": "halved", "× 2": "doubled"}


def model_comparison(comparison: ComparisonTables) -> Chart:
    """How far each model is behind the best at predicting a left-out poll."""
    table = comparison.table
    behind, doubt, titles = table["elpd"] - table["elpd"].max(), 2 * table["dse"], table.index.map(model_title)
    tips = [
        f"{title}\n" + (f"{-gap:,.1f} behind, give or take {spread:,.1f}" if gap else "The best")
        for title, gap, spread in zip(titles, behind, doubt, strict=True)
    ]
    return Chart(
        "Predicting each poll from all the others",
        number_axis(
            [*(behind - doubt), *(behind + doubt)], "The score less the best, give or take two standard errors"
        ),
        row_axis(titles),
        [Rule(0, colour="grey"), *interval_rows(behind, behind - doubt, behind + doubt, tips)],
        "A model whose bar reaches zero cannot be told from the best.",
        height=36 * len(table),
    )


def by_effect(result: SensitivityTables) -> pd.DataFrame:
    """The baseline, and then the rows that move its chance most. Each has a `label`, and that `change`."""
    table = result.table
    labels = [
        capitalised(setting_title(name)) + (f", {FACTORS[value]}" if value in FACTORS else f" = {value}" * bool(value))
        for name, value in zip(table["setting"], table["value"], strict=True)
    ]
    table = table.assign(label=labels, change=table["p_dem"] - table["p_dem"].iloc[result.baseline])
    return table.iloc[np.lexsort([-table["change"].abs(), np.arange(len(table)) != result.baseline])]


def sensitivity(result: SensitivityTables) -> Chart:
    """The Democrat's chance under each setting."""
    table = by_effect(result)
    marks, title = chance_rows(table["label"], table, "p_dem", result.interval)
    return Chart(
        f"The chance for {result.metadata.names[0]}",
        percent_axis(title=title),
        row_axis(table["label"]),
        [Rule(table["p_dem"].iloc[0], colour="grey", dashed=True), *marks],
        "The largest change comes first. The dashed line is the top row’s.",
        height=24 * len(table),
    )


def seat_sensitivity(result: SensitivityTables) -> Chart:
    """The Democrat's seats under each setting."""
    table, map, interval = by_effect(result), result.map, level(result.interval)
    middle, low, high = (table[f"dem_ev{end}"] for end in ("", "_lo", "_hi"))
    tips = [
        f"{label}: {mean:.0f} {map.seat_name}\n{interval}: {between(f'{few:.0f}', f'{many:.0f}')}"
        for label, mean, few, many in zip(table["label"], middle, low, high, strict=True)
    ]
    ends = [Rule(end.iloc[0], colour="grey", dashed=True) for end in (low, high)]
    return Chart(
        f"The range of {map.seat_name} for {result.metadata.names[0]}",
        number_axis([*low, *high, map.majority], f"The mean, with its {interval}", least_step=1),
        row_axis(table["label"]),
        [*ends, Rule(map.majority, label=f"{map.majority} to win"), *interval_rows(middle, low, high, tips)],
        "In the same order. The dashed lines are the top row’s range.",
        height=24 * len(table),
    )
