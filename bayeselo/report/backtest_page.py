"""The report of a backtest. It leads with its last forecast of each election, by its main model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from bayeselo.data.history import UNCERTIFIED_CYCLE, nominees
from bayeselo.data.seats import race_name
from bayeselo.glossary import MODELS, SCORES, explained, model_title
from bayeselo.report import backtest_charts
from bayeselo.report.axes import percent_axis, row_axis
from bayeselo.report.backtest_differences import build_difference_table
from bayeselo.report.chart import Chart, Dots, Rule
from bayeselo.report.credits import BACKTEST_CREDITS, SOURCES_2026
from bayeselo.report.pages import Page, render_page
from bayeselo.report.protocols import BacktestTables
from bayeselo.report.table import Column, Table, chance_column, count_column, number_column, text_column
from bayeselo.wording import counted, joined, percent

STATE_SCORES = ["rmse", "bias", "crps", "brier", "brier_electors", "log_loss", "joint"]
RANGE_SCORES = ["coverage_50", "coverage_80", "coverage_95"]
OTHER_SCORES = [name for name in SCORES if name not in STATE_SCORES + RANGE_SCORES]
PUBLISHED_SCORES = ["rmse", "brier", "brier_electors", "log_loss"]


def render(result: BacktestTables) -> str:
    scores, models = result.scores, list(result.scores["model"].unique())
    main, days = result.main_model, scores["days"].min()
    last = scores[scores["days"] == days].sort_values("cycle", ascending=False, kind="stable")
    elections = _elections(last[last["model"] == main], result)
    means = result.means().reset_index()
    scored = [name for name in STATE_SCORES if not (result.of_senate and name == "brier_electors")]
    return render_page(
        "backtest.html",
        Page(
            "Senate backtest" if result.of_senate else "Backtest" + ", with Senate polls" * (len(result.offices) > 1),
            f"The {'elections' if len(elections) > 1 else 'election'} of {joined(map(str, sorted(elections.index)))}",
            warning=result.warning,
            cautions=result.cautions,
            credits=(*BACKTEST_CREDITS, SOURCES_2026) if UNCERTIFIED_CYCLE in elections.index else BACKTEST_CREDITS,
        ),
        result=result,
        main=model_title(main),
        when={0: "on election day", 1: "on the eve"}.get(days, f"{counted(days, 'day')} out"),
        elections=elections,
        chances=_chance_chart(elections, result.published_chances, model_title(main), result.of_senate),
        winners=_winner_table(elections, last, result.published_chances),
        misses=_miss_table(elections, model_title(main)),
        beside=_beside_published(last, result.published),
        differences=build_difference_table(result.differences),
        error=backtest_charts.error_by_date(result),
        calibration=[backtest_charts.win_calibration(result), backtest_charts.interval_calibration(result)],
        means=[
            _mean_table("The races" if result.of_senate else "The 50 states and DC", means, scored),
            _mean_table("The intervals", means.dropna(subset=RANGE_SCORES), RANGE_SCORES),
            _mean_table("The battlegrounds, the nation and the winner", means, OTHER_SCORES),
        ],
        models=explained(models, MODELS),
        scores=dict(SCORES.values()),
    )


def _missed(chance: pd.Series, dem_won: pd.Series) -> pd.Series:
    """The loser was favoured."""
    return np.sign(chance - 0.5) == np.where(dem_won, -1, 1)


def _elections(rows: pd.DataFrame, result: BacktestTables) -> pd.DataFrame:
    """One forecast of each cycle, with its `winner`, whether it `missed`, and the `states` that it missed."""
    states = result.states.merge(rows[["model", "days", "cycle"]])
    wrong = states[_missed(states["p_dem"], states["result"] > 0.5)]
    table = rows.set_index("cycle").astype({"dem_won": bool})
    return table.assign(
        winner=[
            ("Democrats" if won else "Republicans")
            if result.of_senate
            else f"{nominees(cycle)[not won]} ({'D' if won else 'R'})"
            for cycle, won in table["dem_won"].items()
        ],
        missed=_missed(table["p_dem"], table["dem_won"]),
        states=[[race_name(state) for state in wrong.loc[wrong["cycle"] == cycle, "state"]] for cycle in table.index],
    )


def _chance_chart(elections: pd.DataFrame, published: pd.DataFrame, main: str, of_senate: bool) -> Chart:
    def for_winner(chances: pd.Series, who: Iterable[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
        shown = np.where(elections.loc[chances.index, "dem_won"], chances, 1 - chances)
        tips = [
            f"{name}, {cycle}: {percent(each)}" for name, cycle, each in zip(who, chances.index, shown, strict=True)
        ]
        return shown, elections.index.get_indexer(chances.index), tips

    *ours, our_tips = for_winner(elections["p_dem"], [main] * len(elections))
    *theirs, their_tips = for_winner(published.set_index("cycle")["p_dem"], published["forecaster"])
    return Chart(
        "The chance given to the winner",
        percent_axis(),
        row_axis(f"{cycle}: {winner}" for cycle, winner in elections["winner"].items()),
        [
            Rule(0.5, label="Even", dashed=True),
            Dots(
                theirs[0],
                theirs[1],
                "ring",
                5,
                colour="muted",
                name="A published forecast" * bool(their_tips),
                tips=their_tips,
            ),
            Dots(ours[0], ours[1], radius=5.5, colour="orange", name=f"Ours: {main}", tips=our_tips),
        ],
        "To the left of the line, the loser was favoured." + " A tie counts as the Republican’s." * (not of_senate),
        height=34 * len(elections),
    )


def _election_columns(elections: pd.DataFrame) -> list[Column]:
    winners = text_column("Winner", elections["winner"]).coloured(np.where(elections["dem_won"], "dem", "rep"))
    return [text_column("Year", elections.index), winners]


def _winner_table(elections: pd.DataFrame, last: pd.DataFrame, published: pd.DataFrame) -> Table:
    ours = last[last["model"] != backtest_charts.REPEAT].assign(forecaster=lambda rows: rows["model"].map(model_title))
    columns = _election_columns(elections)
    for name, rows in pd.concat([ours, published]).groupby("forecaster", sort=False):
        chance = rows.set_index("cycle")["p_dem"].reindex(elections.index)
        columns.append(
            chance_column(name, chance).coloured(np.where(_missed(chance, elections["dem_won"]), "flagged", ""))
        )
    caption = "Our models, and then any published forecasts. A shaded one favoured the loser."
    return Table("The chance given to the Democrat", columns, caption)


def _miss_table(elections: pd.DataFrame, main: str) -> Table:
    wrong = [
        count_column("Missed", elections["states"].map(len)),
        text_column("Which", elections["states"].map(joined)),
    ]
    return Table(f"The states where “{main}” favoured the loser", [*_election_columns(elections), *wrong])


def _score_columns(table: pd.DataFrame, names: Iterable[str]) -> list[Column]:
    forms = {"joint": ".1f", "bias": "+z.2f", "national_miss": "+z.2f"}
    return [
        number_column(f"{SCORES[name].title}, %", 100 * table[name])
        if name in RANGE_SCORES
        else number_column(
            SCORES[name].title, table[name], forms.get(name, ".3f" if "brier" in name or "log" in name else ".2f")
        )
        for name in names
    ]


def _beside_published(last: pd.DataFrame, published: pd.DataFrame) -> Table:
    ours = last.assign(forecaster="Ours: " + last["model"].map(model_title), kind="backtest")
    shown = [name for name in PUBLISHED_SCORES if name in published]
    order = "brier" if "brier" in shown else "rmse"
    table = pd.concat([ours, published]).sort_values(["cycle", order], ascending=[False, True])
    names = [text_column(head, table[name]) for head, name in (("Year", "cycle"), ("Forecast", "forecaster"))]
    made = text_column("Made", table["kind"].map({"live": "Live", "backtest": "Afterwards"}))
    caption = f"In each year, by “{SCORES[order].title}”. A published forecast is that forecaster’s last."
    return Table("Scores in the states", [*names, made, *_score_columns(table, shown)], caption)


def _mean_table(title: str, means: pd.DataFrame, names: Iterable[str]) -> Table | None:
    labels = [text_column("Model", means["model"].map(model_title)), count_column("Days out", means["days"])]
    polls = count_column("Polls", means["polls"]).as_minor()
    return Table(title, [*labels, polls, *_score_columns(means, names)]) if len(means) else None
