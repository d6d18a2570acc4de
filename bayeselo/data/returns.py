"""Each county's last good count at one moment, and an account of the rows that it does not use."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from numpy.typing import ArrayLike

from bayeselo.data.county_counts import COUNT_COLUMNS, LINE, build_county_counts
from bayeselo.data.feed import Feed
from bayeselo.data.feed_rows import SET_ASIDE, SUPERSEDED, USED, describe_dropped
from bayeselo.data.feed_times import EASTERN
from bayeselo.data.matchups import PARTIES

MIN_RETAINED_FRACTION = 0.95  # of a county's highest count: a smaller fall is taken to be a correction
MIN_CORRECTED_FRACTION = 0.5  # of that count, in a correction that no `reporting` supports
REPORTING_TOLERANCE = 0.01
KEEPS_COUNT = "The county keeps its last good count"
NO_VOTES = "it has no votes"
MAX_REMEMBERED_COUNTS = 10  # for each county, from earlier versions of a file


@dataclass(frozen=True)
class Returns:
    """Every county's successive counts, from which `counties` selects one.

    Attributes:
        counts: The COUNT_COLUMNS, each county's oldest first. `is_remembered` marks those from earlier versions of the
            file, and `problem` says why a count cannot be used.
        row_flags: Flags on single rows of the feed.
        feed_notes: What was assumed, and how many rows were dropped for other reasons than the next.
        replaced_rows: The `row` and `fips` of each row that a later one replaces.
        has_reporting: Whether the feed says how much is counted.
        is_newest_first: Whether the feed's times mostly descend.
    """

    counts: pd.DataFrame
    row_flags: pd.DataFrame
    feed_notes: list[str]
    replaced_rows: pd.DataFrame
    has_reporting: bool
    is_newest_first: bool

    @cached_property
    def counties(self) -> pd.DataFrame:
        """By fips, for those with votes: the `row`, `dem`, `rep`, `reporting` and `count_index` of the last good count.

        A count that falls is not good until the feed confirms the fall.
        """
        usable = self.counts[self.counts["problem"].isna()].rename_axis("count_index").reset_index()
        usable["votes"] = usable["dem"] + usable["rep"]
        latest = usable.drop_duplicates("fips", keep="last").set_index("fips").sort_index()
        is_highest = usable["votes"] == usable.groupby("fips")["votes"].transform("max")
        highest = usable[is_highest].drop_duplicates("fips", keep="last").set_index("fips").sort_index()

        # Only `reporting` tells a modest correction from a stale row, so without it a larger fall is accepted.
        is_stated = self.has_reporting & latest["reporting"].notna() & highest["reporting"].notna()
        is_correction = is_stated & (latest["reporting"] >= highest["reporting"] - REPORTING_TOLERANCE)
        is_correction |= ~is_stated & (latest["votes"] >= MIN_CORRECTED_FRACTION * highest["votes"])
        is_correction &= ~latest.index.isin(self.row_flags.loc[self.row_flags["action"] == SET_ASIDE, "fips"])
        has_fallen = latest["votes"] < MIN_RETAINED_FRACTION * highest["votes"]
        # A stale copy repeats an old count. After a correction, the count goes on from the lower figure.
        is_since_highest = usable["count_index"] > highest["count_index"][usable["fips"]].to_numpy()
        lower_counts = usable[is_since_highest].groupby("fips")["votes"].nunique().reindex(latest.index, fill_value=0)
        old_counts = pd.MultiIndex.from_frame(usable.loc[~is_since_highest, ["fips", "votes"]])
        has_continued = (lower_counts >= 2) & ~latest.set_index("votes", append=True).index.isin(old_counts)
        is_in_order = highest["is_remembered"] | ((latest["row"] < highest["row"]) == self.is_newest_first)
        is_stale = has_fallen & ~is_correction & ~(has_continued & is_in_order)
        selected = pd.concat([latest[~is_stale], highest[is_stale]]).sort_index()
        return selected[["row", "dem", "rep", "reporting", "count_index"]]

    @property
    def notes(self) -> list[str]:
        """The `feed_notes`, and a count of the replaced rows, less those that a county has gone back to."""
        is_in_use = self.replaced_rows["row"] == self.replaced_rows["fips"].map(self.counties["row"]).astype(float)
        replaced_count = self.replaced_rows.loc[~is_in_use, "row"].nunique()
        return [*self.feed_notes, *describe_dropped(replaced_count, "a later row replaces it")]

    @property
    def flagged(self) -> pd.DataFrame:
        """The `row_flags`, and a flag for each county whose latest row is not the one in use."""
        latest = self.counts.drop_duplicates("fips", keep="last")
        index_in_use = latest["fips"].map(self.counties["count_index"]).astype(float)
        is_unreported = (latest["problem"] == NO_VOTES) & index_in_use.isna()
        is_unused = (latest.index != index_in_use) & ~is_unreported & ~latest["is_remembered"]
        unused = latest[is_unused].set_index("fips")
        reasons = [self._explain_unused(fips, count) for fips, count in unused.iterrows()]
        missing = latest[latest["is_remembered"] & index_in_use.notna()].set_index("fips")
        missing_flags = flags(missing, "it is no longer in the file, so the county keeps its last good count", USED)
        return pd.concat([self.row_flags, flags(unused, reasons), missing_flags], ignore_index=True)

    def _explain_unused(self, fips: str, count: pd.Series) -> str:
        if fips not in self.counties.index:
            return count["problem"]
        kept = self.counts.loc[self.counties.at[fips, "count_index"]]
        origin = "an earlier version of the file" if kept["is_remembered"] else f"row {kept['row']}"
        problem = count["problem"]
        if pd.isna(problem):
            problem = f"its count falls from {kept['dem'] + kept['rep']:,.0f} to {count['dem'] + count['rep']:,.0f}"
            if pd.notna(count["time"]):
                problem += f", so it is stale, or its time ({count['time'].tz_convert(EASTERN):%d %b %H:%M}) is wrong"
        separator = " " if problem.endswith("?") else ". "
        return f"{problem}{separator}{KEEPS_COUNT}, from {origin}"

    def reject_counts(self, reasons: pd.Series) -> Returns:
        """Return a copy that does not use the counts whose `count_index` labels one of the `reasons`."""
        problems = self.counts["problem"].fillna(reasons.astype(str))
        return replace(self, counts=self.counts.assign(problem=problems))

    def get_counts_to_remember(self) -> pd.DataFrame:
        """Return each county's latest distinct usable counts, for `returns_at` with the file's next version."""
        usable = self.counts.loc[self.counts["problem"].isna(), COUNT_COLUMNS]
        distinct = usable.drop_duplicates(["fips", "dem", "rep"], keep="last")
        return distinct.groupby("fips").tail(MAX_REMEMBERED_COUNTS)


def is_new_count(earlier: pd.DataFrame, later: pd.DataFrame, max_fraction: float) -> bool:
    """Whether most of the counties with votes in both tables have under `max_fraction` of their `earlier` votes.

    Both have `dem` and `rep` by fips. It is also true if both have votes, but in no common county.
    """
    earlier_votes, later_votes = (table["dem"] + table["rep"] for table in (earlier, later))
    earlier_votes, later_votes = earlier_votes[earlier_votes > 0], later_votes[later_votes > 0]
    if earlier_votes.empty or later_votes.empty:
        return False
    fractions = (later_votes / earlier_votes).dropna()
    return fractions.empty or bool((fractions < max_fraction).mean() > 0.5)


def flags(counties: pd.DataFrame, reasons: ArrayLike, action: ArrayLike = SET_ASIDE) -> pd.DataFrame:
    """Of rows that are indexed by fips."""
    return counties[["row"]].assign(action=action, reason=reasons).rename_axis("fips").reset_index()


def named_flags(flagged: pd.DataFrame, counties: pd.DataFrame) -> pd.DataFrame:
    """In the file's order, with each county's name. A row of no known county keeps what the file calls it."""
    known = counties.reindex(flagged["fips"])
    place = pd.Series((known["name"] + ", " + known["state"]).to_numpy()).fillna(
        flagged["place"].reset_index(drop=True)
    )
    table = flagged.reset_index(drop=True).assign(place=place)[["row", "fips", "place", "action", "reason"]]
    table = table.astype(dict.fromkeys(table.columns, "str") | {"row": "int64"})
    return table.sort_values("row", kind="stable").reset_index(drop=True)


def flags_in_words(flagged: pd.DataFrame) -> tuple[str, ...]:
    """Those that were set aside come first."""
    rows = flagged.sort_values("action", kind="stable").itertuples(index=False)
    return tuple(f"Row {row}, {place or 'no place'} ({action}): {reason}" for row, _, place, action, reason in rows)


def returns_at(feed: Feed, moment: pd.Timestamp, remembered_counts: pd.DataFrame | None = None) -> Returns:
    """Return the counts up to `moment`, if the feed has times. `remembered_counts` are older than all of them."""
    votes, row_flags, notes = feed.votes, feed.flagged, list(feed.notes)

    def note_dropped(rows: pd.DataFrame, reason: str) -> None:
        notes.extend(describe_dropped(rows["row"].nunique(), reason))

    if feed.has_times:
        note_dropped(votes[votes["time"] > moment], "later than this update")
        votes = votes[votes["time"] <= moment]
        row_flags = row_flags[(row_flags["time"] <= moment) | (moment >= feed.latest)]
    counts, latest_rows = build_county_counts(votes)

    replaced = votes.merge(latest_rows[[*LINE, "row", "time", "votes"]], on=LINE, suffixes=("", "_latest"))
    replaced = replaced[replaced["row"] != replaced["row_latest"]]
    is_older = replaced["time"] < replaced["time_latest"]
    has_other_votes = replaced["votes"].notna() & (replaced["votes"] != replaced["votes_latest"])
    is_conflicting = ~is_older & has_other_votes.groupby(replaced["row"]).transform("any")
    conflicting = replaced[is_conflicting].drop_duplicates("row").set_index("fips")
    is_outdated = _find_outdated_flags(row_flags, votes)
    replaced_rows = pd.concat(
        [replaced.loc[is_older, ["row", "fips"]], row_flags.loc[is_outdated, ["row", "fips"]]], ignore_index=True
    )
    note_dropped(replaced[~is_older & ~is_conflicting], "a copy of another row")
    note_dropped(latest_rows[latest_rows["is_redundant"]], "its votes are also in a total, or in that total's parts")
    reported_fips = votes.loc[votes["votes"] > 0, "fips"].unique()
    note_dropped(latest_rows[~latest_rows["fips"].isin(reported_fips)], "its county has no votes yet")

    conflict_flags = flags(conflicting, "it is given again below, with other votes", SUPERSEDED)
    row_flags = pd.concat([row_flags[~is_outdated].drop(columns=["time", "unit"]), conflict_flags])
    remembered = None if remembered_counts is None else remembered_counts.assign(is_remembered=True)
    counts = pd.concat([remembered, counts.assign(is_remembered=False)], ignore_index=True)
    counts["problem"] = _find_problems(counts)
    time_steps = votes.sort_values("row")["time"].drop_duplicates().diff()
    is_newest_first = bool((time_steps < pd.Timedelta(0)).sum() > (time_steps > pd.Timedelta(0)).sum())
    return Returns(counts, row_flags, notes, replaced_rows, feed.has_reporting, is_newest_first)


def _find_outdated_flags(row_flags: pd.DataFrame, votes: pd.DataFrame) -> pd.Series:
    """Mark the flags on rows that a later row of the same unit, or of the same unknown place, has replaced."""
    latest_times = votes.groupby("unit")["time"].max().reindex(row_flags["unit"]).set_axis(row_flags.index)
    latest_unplaced_times = row_flags.groupby("place")["time"].transform("max")
    is_unplaced = row_flags["fips"] == ""
    return row_flags["time"] < latest_times.mask(is_unplaced, latest_unplaced_times)


def _find_problems(counts: pd.DataFrame) -> pd.Series:
    problems = pd.Series(None, counts.index, dtype=str)
    for party, candidate in PARTIES.items():
        problems = problems.mask(counts[party].isna(), f"it has no figure for the {candidate}")
    return problems.mask(counts[list(PARTIES)].sum(axis=1) == 0, NO_VOTES)
