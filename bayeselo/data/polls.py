"""Reading poll files of any layout into the tidy table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from bayeselo.data import cells, conflicts, dates, periods, reshaping, screening, third_candidates
from bayeselo.data.columns import find_by_content
from bayeselo.data.contests import NATION, find_place, require_place
from bayeselo.data.cycles import find_cycle
from bayeselo.data.firms import names_of_firm
from bayeselo.data.history import require_cycle
from bayeselo.data.impossible_rows import ImpossibleRows
from bayeselo.data.layouts import AVERAGES, KNOWN_HEADS, find_layout
from bayeselo.data.matchups import OTHER_MATCHUP, candidates_in, question_numbers, read_shares
from bayeselo.data.names import surname_of, usual_spellings
from bayeselo.data.nominees import Names, among_polled, listed_names, refuse_swapped_nominees, slates_for
from bayeselo.data.periods import DAY
from bayeselo.data.questions import select_questions
from bayeselo.data.reading import PRESIDENT, OutdatedFileError, Reading, describe_dropped
from bayeselo.data.selection import Selection, known_by, select_polls
from bayeselo.data.sheets import Sheet, Source, is_blank, read_sheet
from bayeselo.data.slates import MATCHUP, PARTIES, Slate, Slates, admitted
from bayeselo.errors import BayeseloError
from bayeselo.wording import MAX_LISTED, counted, list_first_few

DEFAULT_SAMPLE_SIZE = 600
AVERAGE, BOUNCE = "average", "convention bounce"
AVERAGES_ARE_NOT_POLLS = "This file holds poll averages, not polls. Only the classic model can use it."
DAYS_AFTER_FIRM = re.compile(r"-([1-9]\d?)$")
TIDY = {"state": str, "pollster": str, "start_date": DAY, "end_date": DAY, "sample_size": float, "dem": float}
TIDY |= {"rep": float, "population": str, "mode": str, "partisan": str, "published": DAY}
ROW = TIDY | dict.fromkeys(MATCHUP, str) | {"file": int}

type Answers = Callable[[Reading], pd.DataFrame]  # what `read_shares` gives, with each row's `state`


@dataclass
class PollRows:
    """Every usable question, before dates are cut off and repeats merged. `table` has the columns of a ROW."""

    table: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=list(ROW)).astype(ROW))
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    slates: Slates = (Slate(), Slate())
    excluded: frozenset[str] = frozenset()  # pollsters, as the table spells them
    averages: bool = False
    cycle: int | None = None
    # The questions in which a third candidate leads, with the name in `third`.
    third_leads: pd.DataFrame = field(default_factory=pd.DataFrame)
    file_cautions: list[str] = field(default_factory=list)  # on the rows that were set aside
    conflicts: list[str] = field(default_factory=list)  # between copies of a poll
    # For each row of `table` that a later file corrects: the day from which the correction is public.
    superseded_on: pd.Series = field(default_factory=lambda: pd.Series(dtype=DAY))

    def slates_on(self, day: pd.Timestamp | None) -> Slates:
        return self.slates[0].on(day), self.slates[1].on(day)

    def excluding(self, firms: Names) -> PollRows:
        """Without these firms' polls, which include those that they did with partners."""
        listed = self.table["pollster"].unique().tolist()
        found = {
            name
            for firm in ([firms] if isinstance(firms, str) else firms or ())
            for name in names_of_firm(firm, listed)
        }
        return replace(self, excluded=frozenset(found))

    def in_play(self, as_of: pd.Timestamp | None) -> tuple[pd.DataFrame, Counter[str]]:
        """The rows that a forecast of this day may see, and the count of the others."""
        table, dropped = self.table, Counter[str]()
        tests = {
            "not public by the as-of date": known_by(table, as_of or pd.Timestamp.max),
            conflicts.CONFLICTING_COPY: ~(self.superseded_on.reindex(table.index) <= (as_of or pd.Timestamp.max)),
            "a firm that is excluded": ~table["pollster"].isin(self.excluded),
            OTHER_MATCHUP: admitted(table, self.slates_on(as_of)),
        }
        for reason, passed in tests.items():
            dropped[reason], table = int((~passed[table.index]).sum()), table[passed[table.index]]
        return table, +dropped

    def selected(self, as_of: pd.Timestamp | None) -> Selection:
        """With all the rows that were dropped, since the files were opened."""
        table, dropped = self.in_play(as_of)
        found = Selection(table, table, Counter()) if self.averages else select_polls(table, self.slates_on(as_of))
        return found._replace(dropped=self.dropped + dropped + found.dropped)

    def cautions(self, as_of: pd.Timestamp | None) -> list[str]:
        """Sentences on faults in the files, and on what the polls public by `as_of` show and our models cannot."""
        if self.third_leads.empty:
            return self.file_cautions
        return [*self.file_cautions, *third_candidates.cautions(self.in_play(as_of)[0], self.third_leads)]

    def resolve_conflicts(self) -> PollRows:
        """Return a copy in which the later of two conflicting copies of a poll stands, with a caution."""
        superseded_on, between_files = conflicts.resolve_conflicts(self.table, list(self.hashes), self.slates)
        descriptions = [*self.conflicts, *between_files]
        if not descriptions:
            return self
        caution = (
            f"Where copies of a poll conflict, the later is used once it is public: {list_first_few(descriptions)}"
        )
        return replace(
            self,
            superseded_on=superseded_on,
            notes=[*self.notes, *(f"Conflicting copies: {text}" for text in descriptions[MAX_LISTED:])],
            file_cautions=[*self.file_cautions, caution],
            conflicts=[],
        )


def read_rows(
    sources: Source | Sequence[Source],
    cycle: int | None = None,
    *,
    dem: Names = None,
    rep: Names = None,
    nominees: pd.DataFrame | None = None,
    state: str | None = None,
    date_order: str | None = None,
) -> PollRows:
    """Read one or more files or DataFrames. Without a cycle, they must show it. `nominees` is from `read_nominees`."""
    if cycle is not None:
        require_cycle(cycle)
    readings = [open_polls(source, PRESIDENT) for source in listed_sources(sources)]
    kinds = {reading.layout is AVERAGES for reading in readings}
    if len(kinds) > 1:
        raise BayeseloError("A file of poll averages cannot be combined with files of polls.")
    order = dates.checked_order(date_order)
    given = {party: [*listed_names(names)] for party, names in zip(PARTIES, (dem, rep), strict=True)}
    for party, name in [] if nominees is None else nominees[["party", "name"]].to_numpy():
        given[party].append(name)
    cycle = cycle or find_cycle(readings, given, order)
    slates = slates_for(cycle, dem, rep, nominees)
    wanted = {party: slate.at_its_widest for party, slate in zip(PARTIES, slates, strict=True)}

    def answers(reading: Reading) -> pd.DataFrame:
        found = _averages(reading) if reading.layout is AVERAGES else read_shares(reading)
        return found.join(places_in(reading, state and require_place(state)))

    for reading in readings:
        reading.slates = wanted
    rows = replace(gathered(readings, cycle, order, answers), slates=slates, averages=True in kinds)
    if not readings:
        return rows
    table = rows.table
    for column, slate in zip(MATCHUP, wanted.values(), strict=True):
        table[column] = table[column].map(usual_spellings(table[column].unique(), ["", *slate.names])).astype(str)
    refuse_swapped_nominees(slates, table)
    # A slate that wanted nobody now has the one candidate that the files name.
    dem_slate, rep_slate = (
        among_polled(party, slate if slate != Slate() else wanted[party], set(table[f"{party}_name"]))
        for party, slate in zip(PARTIES, slates, strict=True)
    )
    rows = replace(rows, table=table, slates=(dem_slate, rep_slate))
    return rows if rows.averages else rows.resolve_conflicts()


def listed_sources(sources: Source | Sequence[Source] | None) -> Sequence[Source]:
    return sources if isinstance(sources, list | tuple) else [] if sources is None else [sources]


def open_polls(source: Source, office: str | None) -> Reading:
    """With only the general-election polls for an office, if one is given."""
    sheet = read_sheet(source, KNOWN_HEADS, "state, pollster and end_date", ragged=True)
    if sheet.cells.empty:
        sheet.refuse("there are no rows under the header.")
    reading = Reading(sheet, find_layout(sheet), office or PRESIDENT)
    reshaping.split_subject(reading)
    reshaping.fill_merged_cells(reading)
    if office:
        screening.drop_other_offices(reading)
    return reading


def gathered(readings: Sequence[Reading], cycle: int, date_order: str | None, answers: Answers) -> PollRows:
    """The rows of all the files, with what was dropped and assumed."""
    rows, tables = PollRows(cycle=cycle), []
    for at, opened in enumerate(readings):
        sheet = opened.sheet
        impossible_rows = ImpossibleRows(sheet.name, partial(_number_polls, opened))
        rows.hashes[sheet.name if sheet.name not in rows.hashes else f"{sheet.name} ({at + 1})"] = sheet.sha256
        read_table = partial(_read_table, opened, cycle, date_order, answers)
        try:
            reading, table = impossible_rows.read_without(sheet, read_table)
        except OutdatedFileError as outdated:
            rows.dropped += outdated.dropped
            rows.file_cautions.append(f"No poll in {sheet.name} is used ({describe_dropped(outdated.dropped)}).")
            continue
        tables.append(table.assign(file=at))
        rows.dropped += reading.dropped + Counter({"a remark, a total or a repeated header": sheet.notes})
        rows.dropped += Counter({"an impossible value in its poll": impossible_rows.row_count})
        rows.notes += [*reading.notes, *impossible_rows.get_notes()]
        rows.file_cautions += impossible_rows.get_cautions()
        rows.conflicts += reading.conflicts
    if not tables:
        return rows
    table = pd.concat(tables, ignore_index=True)
    leads = table.loc[table["third"] != "", [*third_candidates.QUESTION, "third"]]
    return replace(rows, table=table.drop(columns="third"), third_leads=leads)


def _number_polls(reading: Reading) -> pd.Series:
    return question_numbers(reading) if reading.column("candidate") else reading.sheet.cells.index.to_series()


def _read_table(
    opened: Reading, cycle: int, date_order: str | None, answers: Answers, sheet: Sheet
) -> tuple[Reading, pd.DataFrame]:
    """Return the finished reading of `sheet`, which is some of the rows of `opened`, and their tidy table."""
    sheet.reject_overflowing()
    reading = opened.copy_with(sheet)
    find_by_content(reading, {surname_of(name) for slate in reading.slates.values() for name in slate.names})
    horizon, list_numbers = periods.find_horizon(reading, cycle), periods.number_lists(reading)
    screening.drop_other_rows(reading, cycle)
    table = answers(reading)
    if reading.layout is not AVERAGES:
        table = table.join(_surveys(reading))
    order, places = date_order or periods.find_order(reading), table["state"].groupby(level=0).first()
    lists = places.astype(str) + " " + list_numbers[places.index].astype(str)
    table = table.join(periods.read_periods(reading, cycle, order, horizon, lists, _field_days(reading)))
    columns = TIDY | dict.fromkeys([*MATCHUP, "third"], str)
    table = table.loc[reading.sheet.cells.index, list(columns)].astype(columns)
    return reading, table if reading.layout is AVERAGES else select_questions(reading, table)


def _surveys(reading: Reading) -> pd.DataFrame:
    """Who asked whom in each row, and how."""
    table = pd.DataFrame(index=reading.sheet.cells.index)

    def parsed(name: str, parser: Callable[[str], object]) -> pd.Series:
        if key := reading.column(name):
            return reading.sheet.parse(key, parser)
        return pd.Series([parser("")] * len(table), index=table.index, dtype=object)

    def firm(cell: str) -> tuple[str, str]:
        return cells.pollster(DAYS_AFTER_FIRM.sub("", cell) if reading.layout.days_after_firm else cell)

    firms, samples = parsed("pollster", firm), parsed("sample_size", cells.sample)
    if unnamed := (firms.str[0] == "").sum():
        rows = counted(unnamed, "row")
        reading.note(f"there is no pollster in {rows}; each counts as a poll of its own, with no pollster effect")
    sizes = samples.str[0].astype(float)
    if sizes.isna().any():
        reading.note(
            f"there is no sample size in {counted(sizes.isna().sum(), 'row')}; {DEFAULT_SAMPLE_SIZE} is assumed"
        )
    populations, sponsors = parsed("population", cells.population), parsed("partisan", cells.sponsor)
    for elsewhere in (samples.str[1], parsed("pollster", cells.tagged_population)):
        populations = populations.where(populations != "", elsewhere)
    return table.assign(
        pollster=firms.str[0],
        sample_size=sizes.fillna(DEFAULT_SAMPLE_SIZE).round(),
        population=populations,
        mode=parsed("mode", cells.mode),
        partisan=sponsors.where(sponsors != "", firms.str[1]),
    )


def _field_days(reading: Reading) -> pd.Series:
    """How long each poll took, where a file gives that instead of a start date."""
    if reading.layout.days_after_firm:
        return reading.text("pollster").str.extract(DAYS_AFTER_FIRM)[0].astype(float)
    return pd.Series(float("nan"), index=reading.sheet.cells.index)


def _averages(reading: Reading) -> pd.DataFrame:
    """Daily averages, a row for each candidate, with the convention bounce rows under a name of their own."""
    listed = reading.text("candidate")
    names = listed.str.replace("(?i)^Convention Bounce for ", "", regex=True)
    values = reading.sheet.parse(reading.layout.require(reading.sheet, "average"), cells.number).astype(float)
    named = {f"{party}_name": candidates_in(reading, party, names, names != "") for party in PARTIES}
    table = pd.DataFrame({party: values.where(named[f"{party}_name"].notna()) for party in PARTIES})
    reading.drop(table.isna().all(axis=1), "another candidate's row")
    table = table.assign(pollster=(names == listed).map({True: AVERAGE, False: BOUNCE}), sample_size=float("nan"))
    table = table.join(pd.DataFrame(named).fillna(""))
    return table.assign(population="", mode="", partisan="", third="").loc[reading.sheet.cells.index]


def places_in(reading: Reading, state: str | None, find: Callable[[str], str | None] = find_place) -> pd.Series:
    """Each row's `state`. The one that is given stands for a blank."""
    key = reading.column("state")
    if key is None:
        vague = reading.layout.column(reading.sheet, "state")
        cause = f"nothing under {reading.sheet.heads[vague]!r} is a state" if vague else "there is no state column"
        state = state or reading.sheet.refuse(f"{cause}. Say where these polls are from with --state.")
        return pd.Series(state, reading.sheet.cells.index, name="state")

    def place(cell: str) -> str:
        found = NATION if cell in reading.layout.national else state if is_blank(cell) else find(cell)
        if found is None:
            raise ValueError("is not a state, a district such as ME-2, or US for a national poll")
        return found

    return reading.sheet.parse(key, place).rename("state")
