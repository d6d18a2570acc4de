"""The public archive with its future scrambled, or with the parties swapped."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayeselo.data.seats import Seats, races_of
from bayeselo.data.selection import known_by
from bayeselo.data.senate_history import SenateHistory
from bayeselo.evaluate.evidence import Archive

OTHER_PARTY = {"D": "R", "R": "D"}
SWAPPED_COLUMNS = {"dem": "rep", "dem_home": "rep_home", "dem_votes": "rep_votes"}
SWAPPED_COLUMNS |= {rep: dem for dem, rep in SWAPPED_COLUMNS.items()}


def scramble_archive(day):
    """Return the archive with random changes to whatever was unknown on `day`, which is in an election year."""
    rng = np.random.default_rng(0)
    archive = Archive()
    history = archive.history

    def scramble(table, is_later, columns):
        table = table.astype(dict.fromkeys(columns, float))
        table.loc[is_later, columns] *= rng.uniform(0.7, 1, (int(np.sum(is_later)), len(columns)))
        return table

    def scramble_loader(load_rows):
        def load_scrambled_rows(*arguments):
            rows = load_rows(*arguments)
            if rows is None:
                return None
            table = rows.table.copy()
            return replace(rows, table=scramble(table, ~known_by(table, day), ["dem", "rep", "sample_size"]))

        return load_scrambled_rows

    national = scramble(history.national, history.national.index >= day.year, ["dem_share"])
    national = scramble(national, national.index > day.year, ["approval", "growth"])
    approval = history.early_approval.copy()
    for cycle in approval.index:
        approval.loc[cycle, history.quarters(cycle) > day] *= -1
    elections = history.elections.copy()
    elections.loc[day.year + 1 :, ["dem_home", "rep_home"]] = "OH", "VT"
    results = scramble(history.results, history.results["cycle"] >= day.year, ["dem", "rep"])

    races = scramble(archive.senate.races, archive.senate.races["cycle"] >= day.year, ["dem_votes", "rep_votes"])
    races.loc[races["cycle"] >= day.year, ["winner", "two_way"]] = "D", False
    house = archive.senate.house_share.to_frame()
    house = scramble(house, house.index >= day.year, ["house_share"])

    def scramble_cycles(table, columns):
        return scramble(table, table["cycle"] >= day.year, columns)

    return Archive(
        history=replace(history, results=results, national=national, elections=elections, early_approval=approval),
        rows=scramble_loader(archive.rows),
        averages=lambda: scramble_cycles(archive.averages(), ["dem", "rep"]),
        early_rows=scramble_loader(archive.early_rows),
        hypothetical_rows=scramble_loader(archive.hypothetical_rows),
        senate=SenateHistory(races, house["house_share"]),
        senate_rows=scramble_loader(archive.senate_rows),
        final_polls=lambda: scramble_cycles(archive.final_polls(), ["dem", "rep", "result"]),
    )


def mirror_archive():
    """Return the archive with the parties swapped. It has no hypothetical match-ups, which no cycle before 2020 has."""
    archive = Archive()
    history = archive.history

    def mirror_polls(table):
        return table.rename(columns=SWAPPED_COLUMNS).replace({"partisan": OTHER_PARTY})

    def mirror_rows(rows):
        return replace(rows, table=mirror_polls(rows.table))

    def load_senate_rows(cycle, _seats):
        return mirror_rows(archive.senate_rows(cycle, Seats(races_of(archive.senate.races, cycle), (33, 33))))

    national = history.national.eval("incumbent_party = -incumbent_party").eval("dem_share = 1 - dem_share")
    tables = {name: getattr(history, name).rename(columns=SWAPPED_COLUMNS) for name in ("results", "elections")}
    races = archive.senate.races.rename(columns=SWAPPED_COLUMNS)
    races = races.replace(dict.fromkeys(["incumbent", "only", "winner"], OTHER_PARTY))
    return Archive(
        history=replace(history, national=national, **tables),
        rows=lambda cycle: mirror_rows(archive.rows(cycle)),
        averages=lambda: archive.averages().rename(columns=SWAPPED_COLUMNS),
        early_rows=lambda cycle: mirror_rows(archive.early_rows(cycle)),
        hypothetical_rows=lambda _cycle: None,
        senate=SenateHistory(races, 1 - archive.senate.house_share),
        senate_rows=load_senate_rows,
        final_polls=lambda: mirror_polls(archive.final_polls()).eval("result = 1 - result"),
    )


def mirror_calibration(calibration: pd.Series):
    """Return the column that the mirrored archive would give, were there no Monte Carlo error."""
    has_party = calibration.index.str.fullmatch(r"expected_error\..*|national_carry\.\w+")
    return calibration * np.where(has_party, -1, 1)
