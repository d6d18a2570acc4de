"""Loading a race, or its polls alone, for either office or both."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

import pandas as pd

from bayeselo.data import dates
from bayeselo.data.cycles import NEARLY_ALL
from bayeselo.data.history import election_day
from bayeselo.data.inputs import Inputs
from bayeselo.data.joint_race import JointRace
from bayeselo.data.nominees import Names, listed_names, read_nominees
from bayeselo.data.polls import AVERAGES_ARE_NOT_POLLS, PollRows, listed_sources, open_polls, read_rows
from bayeselo.data.presidential import load_presidency
from bayeselo.data.race import Race, checked_day
from bayeselo.data.reading import PRESIDENT, SENATE
from bayeselo.data.screening import offices_of, stated_cycles
from bayeselo.data.seats import SENATE_CYCLES, Seats, any_race, require_senate_cycle
from bayeselo.data.seats_file import seats_for
from bayeselo.data.selection import SAME_SURVEY
from bayeselo.data.senate import SenateRace, presidential_cycle
from bayeselo.data.senate_archive import SENATE_FILES, archived_senate_rows
from bayeselo.data.senate_history import packaged_senate_history
from bayeselo.data.senate_polls import read_senate_rows
from bayeselo.data.sheets import Source
from bayeselo.data.slates import MATCHUP, Slate, admitted
from bayeselo.data.user_tables import Predictors
from bayeselo.errors import BayeseloError

OFFICES = {"president": PRESIDENT, "presidential": PRESIDENT, "presidency": PRESIDENT, "senate": SENATE}


def offices_named(office: Names, seats: Source | None = None) -> tuple[str, ...]:
    """The presidency comes first."""
    names = [name.casefold() for name in ([office] if isinstance(office, str) else office or [PRESIDENT])]
    for name in (name for name in names if name not in OFFICES):
        raise BayeseloError(f"The office is president or senate, not {name!r}. For both, give each.")
    offices = tuple(sorted({OFFICES[name] for name in names}))
    if seats is not None and SENATE not in offices:
        raise BayeseloError("--seats describes the Senate. Pass --office senate too.")
    return offices


def load_race(
    cycle: int | None = None,
    *,
    office: Names = PRESIDENT,
    seats: Source | None = None,
    polls: Source | Sequence[Source] | None = None,
    as_of: str | date | None = None,
    dem: Names = None,
    rep: Names = None,
    nominees: Source | None = None,
    exclude: Names = None,
    state: str | None = None,
    date_order: str | None = None,
    figures: Mapping[str, float | str] | None = None,
    predictors: Predictors | None = None,
    approval: Source | None = None,
) -> Race:
    """Load a race as it stood on `as_of`: by default election eve, or today if that is earlier.

    `office` is "president", "senate" or a list of both, and `seats` is a table of the Senate's races and held seats.
    `polls` is a file, a DataFrame or a list of them; without it, the cycle's public polls are used. Without a `cycle`,
    it is the one that `polls` show, or for president 2016. `dem` and `rep` each name a presidential candidate; a
    list of names, or "any", pools their match-ups for a nominee who is not yet known. `nominees` is a table of `date`,
    `party` and `name`. `exclude` names firms to leave out. `state` places a file without a state column, and
    `date_order` is "mdy" or "dmy". `figures` sets `approval`, `growth`, `incumbent_running`, `dem_home` or `rep_home`.
    `predictors` is a table with a state column and a column for each predictor, or `{name: {state: value}}`.
    `approval` is a table of dated approval polls, in the place of that figure.
    """
    offices = offices_named(office, seats)
    presidency = partial(
        load_presidency, dem=dem, rep=rep, nominees=nominees, figures=figures, predictors=predictors, approval=approval
    )
    if SENATE not in offices:
        return presidency(cycle, polls=polls, as_of=as_of, exclude=exclude, state=state, date_order=date_order)
    cycle, both = require_senate_cycle(cycle or _stated_cycle(polls)), PRESIDENT in offices
    if cycle != presidential_cycle(cycle) and both:
        raise BayeseloError(f"There is no presidential election in {cycle}. Pass --office senate alone.")
    if cycle != presidential_cycle(cycle) and (figures or approval is not None):
        raise BayeseloError("--figure and --approval inform a presidential year, and not a midterm.")
    if not both:
        _refuse_presidential_names(dem, rep, nominees)
    chamber, day = seats_for(cycle, seats), _senate_day(cycle, as_of)
    files = _by_office(polls) if both else {PRESIDENT: [], SENATE: polls}
    if (own := files[PRESIDENT]) is None:
        beside = presidency(cycle, as_of=day, date_order=None if nominees is None and approval is None else date_order)
    else:
        beside = presidency(presidential_cycle(cycle), polls=own, as_of=day, state=state, date_order=date_order)
    rows = _senate_rows(cycle, chamber, files[SENATE], state, date_order, both)
    firms = replace(rows, table=pd.concat([rows.table, beside.rows.table])).excluding(exclude).excluded
    given = Inputs.given(exclude=[exclude] if isinstance(exclude, str) else list(exclude or ()))
    given |= Inputs.given(pollsters_excluded=sorted(firms)) | Inputs.of_files(*listed_sources(polls))
    beside = replace(beside, rows=replace(beside.rows, excluded=firms), given=beside.given | given)
    rows = replace(rows, excluded=firms)
    race = SenateRace.beside(beside, cycle, chamber, rows, packaged_senate_history())
    if files[SENATE] is not None:
        race.require_a_known_poll()
    return JointRace.of(race) if both else race


def _refuse_presidential_names(*given: object) -> None:
    if any(each is not None and not (isinstance(each, list | tuple) and not each) for each in given):
        raise BayeseloError("--dem, --rep and --nominees name presidential candidates. The Senate's go in --seats.")


def _senate_day(cycle: int, as_of: str | date | None) -> pd.Timestamp:
    eve = election_day(cycle) - pd.Timedelta(days=1)
    return checked_day(as_of or min(eve.date(), date.today()), election_day(cycle), SENATE)


def _by_office(polls: Source | Sequence[Source] | None) -> dict[str, Sequence[Source] | None]:
    """An office that none of the files is for keeps its public polls."""
    found: dict[str, list[Source]] = {PRESIDENT: [], SENATE: []}
    for source in listed_sources(polls):
        reading = open_polls(source, None)
        offices = set(offices_of(reading))
        if "" in offices or offices.isdisjoint(found):
            reading.sheet.refuse("with both offices, each row needs a column office that says president or senate.")
        for office in offices & found.keys():
            found[office].append(source)
    return {
        office: sources or (None if polls is None or any(found.values()) else []) for office, sources in found.items()
    }


def _senate_rows(
    cycle: int,
    seats: Seats,
    polls: Source | Sequence[Source] | None,
    state: str | None,
    date_order: str | None,
    both: bool,
) -> PollRows:
    if polls is not None:
        return read_senate_rows(listed_sources(polls), cycle, seats, state, date_order)
    if not both and (state or date_order):
        raise BayeseloError("--state and --date-order describe a poll file. Pass it with --polls.")
    if cycle > max(SENATE_FILES):
        return PollRows(cycle=cycle)
    return archived_senate_rows(cycle, seats, generic_ballot=not both)


def read_polls(
    sources: Source | Sequence[Source],
    cycle: int | None = None,
    *,
    office: str = PRESIDENT,
    seats: Source | None = None,
    as_of: str | None = None,
    dem: Names = None,
    rep: Names = None,
    nominees: Source | None = None,
    exclude: Names = None,
    state: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """The tidy table, a row for each poll of the day's nominees; or, with several names, for each match-up of a poll.

    `attrs` has the `cycle`, what was `dropped`, `notes` on what was assumed, and `cautions` on what a two-party model
    cannot represent. The options are those of `load_race`.
    """
    if len(offices := offices_named(office, seats)) > 1:
        raise BayeseloError("Read the polls of one office at a time.")
    if offices == (SENATE,):
        _refuse_presidential_names(dem, rep, nominees)
        cycle = require_senate_cycle(cycle or _stated_cycle(sources))
        chamber = any_race(cycle) if seats is None and cycle > max(SENATE_FILES) else seats_for(cycle, seats)
        rows = read_senate_rows(listed_sources(sources), cycle, chamber, state, date_order)
    else:
        dated = None if nominees is None else read_nominees(nominees, date_order)[0]
        rows = read_rows(sources, cycle, dem=dem, rep=rep, nominees=dated, state=state, date_order=date_order)
    if rows.averages:
        raise BayeseloError(AVERAGES_ARE_NOT_POLLS)
    day = dates.parse_as_of(as_of) if as_of else None
    first, second = (slate if slate.pooled else Slate(listed_names(slate.nominee)) for slate in rows.slates_on(day))
    rows = replace(rows.excluding(exclude), slates=(first, second))
    if len(rows.table) and not admitted(rows.table, rows.slates).any():
        raise BayeseloError(f"No poll is of {first.nominee} v {second.nominee}. Name others with --dem and --rep.")
    polls, matchups, dropped = rows.selected(day)
    if first.pooled or second.pooled:
        dropped, polls = dropped - Counter({SAME_SURVEY: len(matchups) - len(polls)}), matchups
    else:
        polls = polls.drop(columns=MATCHUP)
    polls.attrs = {"cycle": rows.cycle, "dropped": dict(dropped), "notes": rows.notes, "cautions": rows.cautions(day)}
    return polls


def _stated_cycle(sources: Source | Sequence[Source] | None) -> int | None:
    """The one that nearly all of the rows state: a file may have a few early polls of the next."""
    stated = Counter[str]()
    for source in listed_sources(sources):
        reading = open_polls(source, None)
        stated.update(stated_cycles(reading)[offices_of(reading).isin(["", SENATE])])
    row_counts = Counter({cycle: stated[str(cycle)] for cycle in SENATE_CYCLES})
    ((cycle, row_count),) = row_counts.most_common(1)
    return cycle if row_count > NEARLY_ALL * row_counts.total() else None
