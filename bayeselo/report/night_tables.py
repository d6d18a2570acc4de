"""The tables and the county map of election night. `counts` are rows of counties or of the count, with `votes_out`."""

from urllib.parse import quote

import numpy as np
import pandas as pd

from bayeselo.data.feed_rows import SET_ASIDE
from bayeselo.report.county_map import CountyMap, Layer, county_map, lead_layer, uncertainty_layer
from bayeselo.report.night_words import FINISHED, counted_in_words, leads_in_words, roughly
from bayeselo.report.palette import shades
from bayeselo.report.table import Column, Table, chance_column, count_column, lead_column, text_column, with_interval
from bayeselo.wording import capitalised, margin

MOST_OUT = 10
COUNTED_STEPS, OUT_STEPS = shades([25, 50, 75, 95], "%"), shades([1, 10, 50, 200], " thousand")


def with_votes_out(counts: pd.DataFrame) -> pd.DataFrame:
    votes = counts["dem"] + counts["rep"]
    out = (counts["votes_expected"] - votes).where(counts["reporting"] < FINISHED, 0)
    return counts.assign(
        votes=votes, votes_out=out, share_counted=counts["dem"] / votes, share_out=counts["share_out"].where(out > 0)
    )


def _counted_column(counts: pd.DataFrame) -> Column:
    words = [
        counted_in_words(each).removesuffix(" counted").replace("No votes in", "None") if each >= 0 else ""
        for each in counts["reporting"]
    ]
    return text_column("Counted", words, (100 * counts["reporting"].fillna(0)).round(2))


def _linked(head: str, counts: pd.DataFrame, kind: str) -> Column:
    return text_column(head, counts["name"]).linked(f"#{kind}-{quote(code)}" for code in counts.index)


def state_table(contests: pd.DataFrame, name: str, interval: float) -> Table:
    """`contests` are joined to their rows of the count, which districts lack. `whole` is each one's state."""
    columns = [
        _linked("State", contests.set_index("whole"), "contest"),
        count_column("Electors", contests["electors"]).as_minor(),
        _counted_column(contests),
        count_column("Votes counted", contests["votes"]).as_minor(),
        count_column(
            "Votes expected",
            contests["votes_expected"].where(contests["votes_out"] == 0, contests["votes_expected"].round(-3)),
        ).as_minor(),
        lead_column("Lead so far", contests["share_counted"]),
        lead_column("Lean of votes out", contests["share_out"]).as_minor(),
        *with_interval(lead_column, "Estimated final lead", contests, "share", interval),
        lead_column("Lead forecast before", contests["share_before"]).as_minor(),
        chance_column(f"Chance for {name}", contests["p_dem"]),
        chance_column("Chance before", contests["p_dem_before"]).as_minor(),
    ]
    caption = "Closest first. Counties do not follow the districts of Maine and Nebraska, so those have no count."
    return Table("The count in each state", columns, caption)


def votes_out_table(counts: pd.DataFrame, head: str, kind: str, where: str) -> Table | None:
    """The places with the most votes still out, if any have."""
    most = counts[counts["votes_out"] > 0].nlargest(MOST_OUT, "votes_out")
    if most.empty:
        return None
    columns = [
        _linked(head, most, kind),
        _counted_column(most),
        count_column("Votes still out", [float(f"{votes:.3g}") for votes in most["votes_out"]]),
        lead_column("Their lean", most["share_out"]),
        lead_column("Lead so far", most["share_counted"]).as_minor(),
    ]
    part = most["votes_out"].sum() / counts["votes_out"].sum()
    return Table(
        f"Where the votes are still out in {where}", columns, f"These hold {part:.0%} of them, by our estimate."
    )


def flagged_table(flagged: pd.DataFrame) -> Table:
    columns = [
        count_column("Row", flagged["row"]),
        text_column("Place", flagged["place"]),
        text_column("What was done", flagged["action"].replace("used", "used, with a doubt").map(capitalised)),
        text_column("Why", flagged["reason"].map(capitalised)),
    ]
    return Table("Rows to check", columns, "Each has its row’s number in the file of returns.")


def describe_set_aside(flagged: pd.DataFrame, counties: pd.DataFrame) -> pd.DataFrame:
    """By fips, for each county with a row set aside: its `state`, the last such row's `reason`, and a `sentence`."""
    rows = flagged[(flagged["action"] == SET_ASIDE) & flagged["fips"].isin(counties.index)]
    rows = rows.drop_duplicates("fips", keep="last").set_index("fips").join(counties[["name", "state", "votes"]])
    outcomes = np.where(rows["votes"] > 0, "its last good count is shown", "none of its votes are shown")
    sentences = [f"Row {row} was set aside, so {outcome}." for row, outcome in zip(rows["row"], outcomes, strict=True)]
    return rows.assign(sentence=pd.Series(sentences, rows.index, dtype=str))


def count_map(counties: pd.DataFrame, set_aside: pd.DataFrame, interval: float) -> CountyMap:
    """`set_aside` is from `describe_set_aside`."""
    counted, out = (np.where(counties[name] > 0, counties[name], np.nan) for name in ("reporting", "votes_out"))
    layers = [
        lead_layer(counties["share_counted"], "Lead so far", "The lead so far. Grey counties have no votes in"),
        lead_layer(counties["share"], "Estimated final", "The estimated final lead"),
        Layer(
            "Counted",
            "How much is counted. Grey counties have no votes in",
            COUNTED_STEPS,
            COUNTED_STEPS.of(100 * counted),
        ),
        Layer("Votes out", "The votes still out. Grey counties have finished", OUT_STEPS, OUT_STEPS.of(out / 1000)),
        uncertainty_layer(counties, interval),
    ]
    details = [
        f"{leads_in_words(row)}\nVotes counted: {row['votes']:,}"
        + (
            f"\nStill out: about {roughly(row['votes_out'])}, leaning {margin(row['share_out'])}"
            if row["votes_out"]
            else ""
        )
        for row in counties.to_dict("records")
    ]
    for fips, sentence in set_aside["sentence"].items():
        details[counties.index.get_loc(fips)] += f"\n{sentence}"
    return county_map(
        counties, layers if (counties["votes"] > 0).any() else [layers[1], layers[0], *layers[2:]], details
    )
