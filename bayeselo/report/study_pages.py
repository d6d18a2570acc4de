"""The reports of comparisons and sensitivity sweeps."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bayeselo.glossary import MODELS, SETTINGS, explained, model_title
from bayeselo.report import study_charts
from bayeselo.report.credits import is_us_map, list_credits
from bayeselo.report.pages import Page, render_page
from bayeselo.report.protocols import ComparisonTables, ForecastTables, Origin, SensitivityTables
from bayeselo.report.table import (
    Table,
    chance_column,
    count_column,
    decimal_column,
    number_column,
    text_column,
    with_interval,
)
from bayeselo.wording import capitalised, long_date


def comparison_page(result: ComparisonTables, stacked: ForecastTables, caveat: str) -> str:
    table, titles = result.table, text_column("Model", result.table.index.map(model_title))
    scores = [
        number_column("Poll score", table["elpd"], ",.1f").as_minor(),
        number_column("Behind the best", table["elpd"].max() - table["elpd"], ",.1f"),
        number_column("Give or take", 2 * table["dse"], ",.1f"),
        chance_column("Weight in the mix", table["weight"]),
        chance_column(f"Chance for {stacked.names[0]}", table["p_dem"]),
    ]
    checks = [
        number_column("Standard error", table["se"], ",.1f").as_minor(),
        decimal_column("Largest Pareto k", table["pareto_k_max"]).as_minor(),
        count_column("Untrusted polls", table["pareto_k_high"]),
        number_column("Future score", table["lfo"], "z,.1f"),
        number_column("Give or take", 2 * table["lfo_dse"], ",.1f"),
        text_column("ArviZ’s warning", table["diag_diff"]),
    ]
    return render_page(
        "comparison.html",
        _page(
            "model comparison",
            stacked.metadata,
            result.warning,
            list_credits(stacked.summary(), is_us_map(stacked.map)),
        ),
        result=result,
        verdict=result.verdict_by(_quoted),
        doubts=result.doubts_by(_quoted),
        stacked=stacked.summary(),
        caveat=caveat,
        chart=study_charts.model_comparison(result),
        scores=Table("The models, best first", [titles, *scores]),
        checks=Table("Checks on the scores", [titles, *checks]),
        models=explained(table.index, MODELS),
    )


def sensitivity_page(result: SensitivityTables, about: Mapping[str, object]) -> str:
    """`about` is the result's metadata, as JSON."""
    rows = study_charts.by_effect(result)
    rows["width"] = rows["dem_ev_hi"] - rows["dem_ev_lo"]
    rows["widening"] = rows["width"] - rows["width"].iloc[0]
    return render_page(
        "sensitivity.html",
        _page("sensitivity study", result.metadata, result.warning, list_credits(about, is_us_map(result.map))),
        result=result,
        about=about,
        model=model_title(result.model),
        rows=rows.to_dict("records"),
        charts=[study_charts.sensitivity(result), study_charts.seat_sensitivity(result)],
        table=_sensitivity_table(rows, result),
        settings=explained(rows["setting"], SETTINGS),
        models=explained([result.model], MODELS),
    )


def _sensitivity_table(rows: pd.DataFrame, result: SensitivityTables) -> Table:
    fitted = rows["refitted"] | (rows.index == result.baseline)
    how = np.where(rows["converged"], np.where(fitted, "A fit", "Reweighting"), "A fit that failed")
    flags = np.where(rows["converged"], "", "flagged")
    columns = [
        text_column("Setting", rows["label"]).coloured(flags),
        *with_interval(chance_column, f"Chance for {result.metadata.names[0]}", rows, "p_dem", result.interval),
        number_column("Change, points", 100 * rows["change"], "+z.1f"),
        *with_interval(count_column, capitalised(result.map.seat_name), rows, "dem_ev", result.interval),
        number_column("Change in its width", rows["widening"], "+z.0f"),
        text_column("Found by", how).coloured(flags).as_minor(),
    ]
    return Table("Each setting, by its effect", columns, "Changes are from the top row.")


def _quoted(model: str) -> str:
    return f"“{model_title(model)}”"


def _page(kind: str, metadata: Origin, warning: str | None, credits: list[str]) -> Page:
    title, date = f"{metadata.cycle} {kind}", f"As of {long_date(metadata.as_of)}"
    return Page(title, date, warning=warning, cautions=metadata.cautions, credits=credits)
