"""Each party's slate, from the names that a user gives, their table of nominees, or ours."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from bayeselo.data import cells, dates
from bayeselo.data.contests import packaged
from bayeselo.data.history import CYCLES, election_day, nominees
from bayeselo.data.inputs import Inputs
from bayeselo.data.names import is_misspelling, same_person, usual_spellings, words_of
from bayeselo.data.sheets import Source, is_blank, read_sheet
from bayeselo.data.slates import ANY, PARTIES, Nomination, Slate, Slates
from bayeselo.errors import BayeseloError

type Names = str | Sequence[str] | None

HEADS = {"date": ["date", "from", "since"], "party": ["party"], "name": ["name", "nominee", "candidate"]}


def listed_names(given: Names) -> tuple[str, ...]:
    names = [name.strip() for name in ([given] if isinstance(given, str) else given or []) if name]
    for name in (name for name in names if not words_of(name)):
        raise BayeseloError(f"{name!r} is not a name.")
    return tuple(dict.fromkeys(ANY if name.casefold() == ANY else name for name in names))


def packaged_slates(cycle: int) -> Slates:
    """A party that has no dated rows had one nominee throughout."""
    table = packaged("nominees.csv").astype({"date": "datetime64[ns]"})
    table = table[table["date"].dt.year.between(cycle - 3, cycle)]

    def slate(letter: str, last: str | None) -> Slate:
        dated = [Nomination(*row) for row in table.loc[table["party"] == letter, ["date", "name"]].to_numpy()]
        return Slate((dated[0].name,), tuple(dated[1:])) if dated else Slate((last,) if last else ())

    dem, rep = nominees(cycle)
    return slate("D", dem), slate("R", rep)


def slates_for(cycle: int, dem: Names, rep: Names, table: pd.DataFrame | None = None) -> Slates:
    """`table` is from `read_nominees`. For a party that is in neither it nor the names, ours stands."""

    def slate(party: str, field: tuple[str, ...], ours: Slate) -> Slate:
        rows = [] if table is None else table.loc[table["party"] == party, ["date", "name"]].to_numpy()
        usual = usual_spellings([name for _, name in rows], field)
        dated = [Nomination(day, usual[name]) for day, name in rows if day <= election_day(cycle)]
        # A row that names the nominee again changes nothing.
        before = [Slate(field).nominee, *(each.name for each in dated)]
        if len(rows) or Slate(field).pooled:
            return Slate(field, tuple(each for each, last in zip(dated, before, strict=False) if each.name != last))
        if field and ours.nominations and same_person(field[0], ours.nominations[-1].name):
            return Slate(field, (ours.nominations[-1]._replace(name=field[0]),))
        return Slate(field) if field else ours

    ours = packaged_slates(cycle)
    return slate("dem", listed_names(dem), ours[0]), slate("rep", listed_names(rep), ours[1])


def refuse_swapped_nominees(slates: Slates, table: pd.DataFrame) -> None:
    """Raise a BayeseloError if a nominee is polled in `table`, but only as the other party's candidate."""
    for slate, party, other_party in zip(slates, PARTIES, reversed(PARTIES), strict=True):
        own_names, other_names = (table[f"{each}_name"].unique() for each in (party, other_party))
        for _, nominee in slate.nominations:
            if nominee not in own_names and any(name and same_person(nominee, name) for name in other_names):
                raise BayeseloError(
                    f"{nominee} is the {PARTIES[party]} in the nominees, but the {PARTIES[other_party]} in the polls. "
                    "Check the nominees' party column."
                )


def among_polled(party: str, slate: Slate, polled: Collection[str]) -> Slate:
    """If the files never name the first nominee but do name a later one, they are about the later one throughout."""
    others = ", ".join(sorted(set(polled) - {""})) or "nobody"
    for name in (name for name in slate.field if slate.pooled and name not in (ANY, *polled)):
        raise BayeseloError(f"No poll asks about {name}. Of those named, the polls have {others}. Try {ANY}.")
    later = [each.name for each in slate.nominations if each.name in polled]
    for name in (each.name for each in slate.nominations if each.name not in polled):
        for known in (known for known in sorted(polled) if is_misspelling(name, known)):
            raise BayeseloError(f"No poll asks about the nominee {name}. Did you mean {known}?")
        if polled and not (slate.field or later or "" in polled):  # every poll would be dropped
            advice = f"Check the name and party, or use their polls with --{party} {ANY}."
            raise BayeseloError(f"No poll has {name} as the {PARTIES[party]}. The polls have {others}. {advice}")
    unpolled = len(slate.field) == 1 and not slate.pooled and slate.field[0] not in polled
    return replace(slate, field=(later[0],)) if unpolled and later else slate


def read_nominees(source: Source, date_order: str | None) -> tuple[pd.DataFrame, Inputs]:
    """The `date` from which each `name` is the nominee of a `party`, earliest first."""
    sheet = read_sheet(source, [head for heads in HEADS.values() for head in heads], "date, party and name")
    keys = {name: sheet.require(heads) for name, heads in HEADS.items()}
    if sheet.cells.empty:
        sheet.refuse("there are no rows under the header.")
    order = dates.checked_order(date_order) or dates.find_order(sheet, [keys["date"]], None)

    def day(cell: str) -> date:
        found = dates.parse_date(cell, order)
        if found is None or not CYCLES[0] - 4 <= found.year <= CYCLES[-1]:
            raise ValueError("is not a date with a possible year")
        return found

    def party(cell: str) -> str:
        if not cells.sponsor(cell):
            raise ValueError("is not D or R")
        return dict(zip("DR", PARTIES, strict=True))[cells.sponsor(cell)]

    def name(cell: str) -> str:
        if is_blank(cell) or not words_of(cell) or cell.casefold() == ANY:
            raise ValueError("is not a name")
        return cell

    parsers = {"date": day, "party": party, "name": name}
    table = pd.DataFrame({column: sheet.parse(keys[column], parser) for column, parser in parsers.items()})
    table = table.drop_duplicates().astype({"date": "datetime64[ns]"})
    sheet.reject(table.duplicated(["date", "party"]), keys["name"], "is a second nominee for this party on this date")
    return table.sort_values("date"), Inputs.of_table("nominees", source, sheet)
