"""A presidential race, which also knows the elections before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bayeselo.data.approval import Approval, approval_on, read_approval
from bayeselo.data.archive import default_rows
from bayeselo.data.contests import UNITS, packaged
from bayeselo.data.electoral_college import electoral_college
from bayeselo.data.figures import HOMES, RANGES, Figures, candidate_figures, checked_figures
from bayeselo.data.history import RELEASED, UNCERTIFIED_CYCLE, History, election_day, packaged_history, require_cycle
from bayeselo.data.inputs import Inputs
from bayeselo.data.nominees import Names, listed_names, packaged_slates, read_nominees, slates_for
from bayeselo.data.polls import PollRows, listed_sources, read_rows
from bayeselo.data.race import Race
from bayeselo.data.selection import known_by
from bayeselo.data.sheets import Source
from bayeselo.data.slates import PARTIES
from bayeselo.data.user_tables import Predictors, read_predictors
from bayeselo.errors import BayeseloError

PACKAGED_CYCLE = 2016


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PresidentialRace(Race):
    """`record` is the whole of history, which `figures` and `approval_polls` amend. Models read only `history`."""

    record: History
    figures: Figures = field(default_factory=dict)
    figures_day: pd.Timestamp | None = None  # the as-of date for which they were given
    approval_polls: pd.DataFrame | None = None
    calibrations: pd.DataFrame | None = None  # by cycle: the one to use depends on whether the midterm has passed

    @classmethod
    def on_its_eve(cls, cycle: int, rows: PollRows, record: History, calibration: pd.Series) -> PresidentialRace:
        return cls(
            map=electoral_college(cycle, record),
            election_day=election_day(cycle),
            as_of=election_day(cycle) - pd.Timedelta(days=1),
            rows=rows,
            calibration=calibration,
            predictors=pd.DataFrame(index=UNITS),
            record=record,
        )

    @cached_property
    def approval(self) -> Approval | None:
        """The latest that is known, up to June of the election year: the user's, or else ours."""
        june = pd.Timestamp(self.cycle, *RELEASED["approval"])
        if "approval" in self.figures:
            return Approval(float(self.figures["approval"]), min(self.figures_day or self.as_of, june))
        if self.approval_polls is not None:
            return approval_on(self.approval_polls, self.as_of, self.cycle)
        known = self.record.known_on(self.as_of, self.cycle)
        ours = known.early_approval.loc[self.cycle].set_axis(known.quarters(self.cycle))
        ours[june] = known.national.at[self.cycle, "approval"]
        day = ours.last_valid_index()
        return None if day is None else Approval(float(ours[day]), day)

    @cached_property
    def _with_candidates(self) -> tuple[Figures, list[str]]:
        """The user's figures, with those that follow from who the day's candidates are; and notes on the latter."""
        return candidate_figures(self.record, self.cycle, self.slates, self.figures)

    @property
    def notes(self) -> list[str]:
        return [*super().notes, *self._with_candidates[1], *self.list_uncertified_notes()]

    def list_uncertified_notes(self) -> list[str]:
        """Return a note if the priors that are known on the as-of date have learned from uncertified results."""
        if self.as_of.year <= UNCERTIFIED_CYCLE:
            return []
        return [f"The priors learn from the results of {UNCERTIFIED_CYCLE}, which are uncertified"]

    @cached_property
    def history(self) -> History:
        """Its approval at every election is from the same point in the term as this one's."""
        known = self.record.known_on(self.as_of, self.cycle)
        elections, national = known.elections.copy(), known.national.copy()
        national = national.astype({"incumbent_running": float})
        for name, value in self._with_candidates[0].items():
            (elections if name in HOMES else national).loc[self.cycle, name] = value
        if self.approval:
            national["approval"] = known.approval_as_early(self.approval.day, self.cycle)
        national.loc[self.cycle, "approval"] = self.approval.net if self.approval else np.nan
        return replace(known, elections=elections, national=national)

    @property
    def known_figures(self) -> Figures:
        """Every figure that is known on the day, whether it is ours or the user's. A blank home state is none."""
        known = pd.concat([self.history.national.loc[self.cycle], self.history.elections.loc[self.cycle]])
        return {
            name: str(value) if name in HOMES else float(value)
            for name, value in known[[*RANGES, *HOMES]].dropna().items()
        }

    @property
    def inputs(self) -> Inputs:
        return super().inputs | Inputs.given(
            figures={name: value for name, value in self.known_figures.items() if value != ""},
            nominees={
                party: {f"{day:%Y-%m-%d}": name for day, name in slate.nominations}
                for party, slate in zip(PARTIES, self.slates, strict=True)
                if slate.nominations
            },
            approval_date=self.approval and f"{self.approval.day:%Y-%m-%d}",
        )

    def on(self, as_of: str | date) -> Self:
        moved = super().on(as_of)
        since = {name for name, day in RELEASED.items() if moved.as_of < pd.Timestamp(self.cycle, *day) <= self.as_of}
        since |= {"approval"} if self.approval and moved.as_of < self.approval.day else set()
        moved = replace(moved, figures={name: value for name, value in self.figures.items() if name not in since})
        if self.calibrations is None or moved._calibrated_cycle == self._calibrated_cycle:
            return moved
        return replace(moved, calibration=self.calibrations[str(moved._calibrated_cycle)].dropna())

    @property
    def _calibrated_cycle(self) -> int:
        """The midterm before this election until that year ends, since this cycle's priors know its result."""
        midterm = self.cycle - 2
        return midterm if self.as_of.year <= midterm else self.cycle


def load_presidency(
    cycle: int | None = None,
    *,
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
) -> PresidentialRace:
    """The options are those of `load_race`."""
    sources = listed_sources(polls)
    if cycle is None and not sources:
        cycle = PACKAGED_CYCLE
    dated, nominees_read = (None, Inputs()) if nominees is None else read_nominees(nominees, date_order)
    if polls is not None:
        rows = read_rows(sources, cycle, dem=dem, rep=rep, nominees=dated, state=state, date_order=date_order)
    elif state or (date_order and approval is None and nominees is None):
        raise BayeseloError("--state and --date-order describe a poll file. Pass it with --polls.")
    else:
        rows = _public_rows(cycle or 0, dem, rep, dated)
    cycle, given = cycle or rows.cycle or 0, checked_figures(figures or {})
    calibrations = packaged("calibration.csv").set_index("quantity")
    race = PresidentialRace.on_its_eve(cycle, rows.excluding(exclude), packaged_history(), calibrations[str(cycle)])
    race = replace(race, calibrations=calibrations).on(as_of or min(race.as_of.date(), date.today()))
    if sources:
        race.require_a_known_poll()
    table, inputs = read_predictors(predictors)
    options = Inputs.given(
        dem=_recorded(dem),
        rep=_recorded(rep),
        exclude=[exclude] if isinstance(exclude, str) else list(exclude or ()),
        pollsters_excluded=sorted(race.rows.excluded),
        state=state,
        date_order=date_order,
        figures_given=list(given),
    )
    inputs = options | inputs | nominees_read | Inputs.of_files(*sources)
    race = replace(race, figures=given, figures_day=race.as_of, predictors=table, given=inputs)
    return race if approval is None else _with_approval_polls(race, approval, date_order)


def _with_approval_polls(race: PresidentialRace, source: Source, date_order: str | None) -> PresidentialRace:
    if "approval" in race.figures:
        raise BayeseloError("Give approval as a file of polls or as a figure, not both.")
    polls, inputs, notes, cautions = read_approval(source, race.cycle, date_order)
    if not known_by(polls, race.as_of).any():
        raise BayeseloError(f"Every approval poll is later than the as-of date, {race.as_of:%Y-%m-%d}.")
    rows = replace(race.rows, notes=[*race.rows.notes, *notes], file_cautions=[*race.rows.file_cautions, *cautions])
    return replace(race, rows=rows, approval_polls=polls, given=race.given | inputs)


def _recorded(names: Names) -> str | list[str]:
    listed = list(listed_names(names))
    return listed[0] if len(listed) == 1 else listed


def _public_rows(cycle: int, dem: Names, rep: Names, dated: pd.DataFrame | None) -> PollRows:
    require_cycle(cycle)
    if not packaged_slates(cycle)[0].nominee:
        return PollRows(slates=slates_for(cycle, dem, rep, dated), cycle=cycle)
    if dem or rep or dated is not None:
        raise BayeseloError("--dem, --rep and --nominees choose among the polls of a file. Pass it with --polls.")
    return default_rows(cycle)
