"""All that a forecast was made from, kept with it, so that it can be made again with one thing changed."""

import io
import json
from dataclasses import dataclass, replace
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from bayeselo.data.figures import Figures
from bayeselo.data.history import RELEASED, packaged_history
from bayeselo.data.joint_race import JointRace, presidency_of, senate_of
from bayeselo.data.polls import ROW, PollRows
from bayeselo.data.presidential import PresidentialRace
from bayeselo.data.race import Race
from bayeselo.data.seats import RACE, Seats
from bayeselo.data.senate import SenateRace
from bayeselo.data.senate_history import packaged_senate_history
from bayeselo.data.senate_map import OF_SENATE
from bayeselo.data.slates import Nomination, Slate


class SenateFacts(TypedDict):
    cycle: int
    races: dict[str, dict[str, str | bool | int]]
    held: tuple[int, int]
    both: bool  # offices


class Facts(TypedDict):
    """What a race knew besides its polls. With the Senate, all but `senate` is of its presidential race."""

    cycle: int
    as_of: str
    figures: Figures
    approval_date: str | None
    predictors: dict[str, dict[str, float]]
    calibration: dict[str, float]
    slates: list[tuple[list[str], list[tuple[str, str]]]]  # each party's field and nominations
    excluded: list[str]
    senate: NotRequired[SenateFacts]


class Preset(TypedDict):
    """A preset's name and options. A prior is its distribution, its transform and its parameters."""

    name: str
    priors: dict[str, tuple[str, str | None, dict[str, float]]]
    correction: float
    heavy_tails: bool
    weekly: bool
    edges: list[tuple[str, str, float]] | None


@dataclass(frozen=True, eq=False)
class Recipe:
    """`rows` are the questions that were in play, and no others. A model of one's own is code, and has no `preset`."""

    rows: pd.DataFrame
    facts: Facts
    preset: Preset | None

    @classmethod
    def of(cls, whole: Race, preset: Preset | None) -> Recipe | None:
        """A race on a map of one's own has none."""
        if not ((senate := senate_of(whole)) or isinstance(whole, PresidentialRace)):
            return None
        race = presidency_of(whole)
        facts = Facts(
            cycle=race.cycle,
            as_of=f"{race.as_of:%Y-%m-%d}",
            figures=race.known_figures,
            approval_date=race.approval and f"{race.approval.day:%Y-%m-%d}",
            predictors=race.predictors.to_dict(),
            calibration=whole.calibration.dropna().to_dict(),
            slates=[
                (list(slate.field), [(f"{day:%Y-%m-%d}", name) for day, name in slate.nominations])
                for slate in race.slates
            ],
            excluded=sorted(race.rows.excluded),
        )
        rows = race.rows.in_play(race.as_of)[0]
        if senate:
            races, both = senate.seats.races.to_dict("index"), senate is not whole
            facts["senate"] = SenateFacts(cycle=senate.cycle, races=races, held=senate.seats.held, both=both)
            own = senate.rows.in_play(race.as_of)[0]
            rows = pd.concat([rows, own.assign(state=OF_SENATE * both + own["state"])])
        # Through JSON, so that it equals itself when it has been saved and opened.
        return cls(rows.reset_index(drop=True), *json.loads(json.dumps([facts, preset])))

    def to_bytes(self) -> bytes:
        """A parquet file of the rows, with the rest in its metadata."""
        table = self.rows.copy()
        table.attrs = {"facts": self.facts, "preset": self.preset}
        return table.to_parquet(compression="zstd")

    @classmethod
    def from_bytes(cls, content: bytes) -> Recipe:
        table = pd.read_parquet(io.BytesIO(content))
        facts, preset, table.attrs = table.attrs["facts"], table.attrs["preset"], {}
        return cls(table.astype(ROW), facts, preset)

    def poll_rows(self) -> PollRows:
        dem, rep = (
            Slate(tuple(field), tuple(Nomination(pd.Timestamp(day), name) for day, name in nominations))
            for field, nominations in self.facts["slates"]
        )
        excluded = frozenset(self.facts["excluded"])
        return PollRows(self.rows, slates=(dem, rep), excluded=excluded, cycle=self.facts["cycle"])

    def race(self) -> Race:
        """It knows these figures and nominees and no others, whatever its as-of date is changed to."""
        if "senate" not in self.facts:
            return self._presidency()
        facts, states = self.facts["senate"], self.rows["state"]
        own = states.str.startswith(OF_SENATE) | (not facts["both"])
        presidency = replace(self, rows=self.rows[~own])._presidency()
        rows = PollRows(
            self.rows[own].assign(state=states[own].str.removeprefix(OF_SENATE)), excluded=presidency.rows.excluded
        )
        races = pd.DataFrame.from_dict(facts["races"], orient="index").rename_axis("contest").astype(RACE)
        seats, record = Seats(races, facts["held"]), packaged_senate_history()
        senate = SenateRace.beside(presidency, facts["cycle"], seats, rows, record)
        return JointRace.of(senate) if facts["both"] else senate

    def _presidency(self) -> PresidentialRace:
        facts, cycle, record = self.facts, self.facts["cycle"], packaged_history()
        national, early_approval = record.national.astype(float), record.early_approval.drop(cycle, errors="ignore")
        national.loc[cycle, [*RELEASED, "incumbent_running"]] = np.nan
        record = replace(record, national=national, early_approval=early_approval)
        race = PresidentialRace.on_its_eve(cycle, self.poll_rows(), record, pd.Series(facts["calibration"]))
        return replace(
            race,
            as_of=pd.Timestamp(facts["as_of"]),
            figures=facts["figures"],
            figures_day=pd.Timestamp(facts["approval_date"] or facts["as_of"]),
            predictors=pd.DataFrame(facts["predictors"], race.map.units),
        )
