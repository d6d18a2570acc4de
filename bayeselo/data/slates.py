"""Whose polls count for a party on each day, and who its nominee then is."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

ANY = "any"
PARTIES = {"dem": "Democrat", "rep": "Republican"}
MATCHUP = ["dem_name", "rep_name"]  # the columns that name a poll's candidates. A blank is a poll that names nobody.


class Nomination(NamedTuple):
    day: pd.Timestamp
    name: str


@dataclass(frozen=True)
class Slate:
    """`field` is who might be the nominee before the first of the `nominations`: one name, several, or ANY.

    Without a field, anyone might be until the first nomination, and from then on only the nominees' polls count.
    """

    field: tuple[str, ...] = ()
    nominations: tuple[Nomination, ...] = ()

    def on(self, day: pd.Timestamp | None) -> Slate:
        """As it was known on a day. The properties below are of the last day that a slate knows."""
        known = tuple(each for each in self.nominations if day is None or each.day <= day)
        return replace(self if known else self.at_its_widest, nominations=known)

    @property
    def at_its_widest(self) -> Slate:
        """With everyone whose polls count on some day."""
        return replace(self, field=(ANY,)) if self.nominations and not self.field else self

    @property
    def pooled(self) -> bool:
        return len(self.field) > 1 or ANY in self.field

    @property
    def names(self) -> list[str]:
        """Everyone that it names, in order."""
        return list(
            dict.fromkeys(name for name in (*self.field, *(each.name for each in self.nominations)) if name != ANY)
        )

    @property
    def nominee(self) -> str | None:
        if self.nominations:
            return self.nominations[-1].name
        return None if self.pooled or not self.field else self.field[0]

    @property
    def undecided(self) -> bool:
        return self.pooled and not self.nominations

    @property
    def changed_on(self) -> pd.Timestamp | None:
        """The day on which the nominee took another's place."""
        earlier = replace(self, nominations=self.nominations[:-1])
        return self.nominations[-1].day if self.nominations and earlier.nominee else None

    def admits(self, names: pd.Series) -> pd.Series:
        return names.isin(["", *self.names]) | (ANY in self.field)

    def is_nominee(self, names: pd.Series) -> pd.Series:
        """A poll that names nobody is of the nominee, unless there are others that it could be of."""
        return (names == self.nominee) | ((names == "") & (not self.pooled))


type Slates = tuple[Slate, Slate]


def admitted(table: pd.DataFrame, slates: Slates) -> pd.Series:
    return slates[0].admits(table["dem_name"]) & slates[1].admits(table["rep_name"])


def of_others(table: pd.DataFrame, slates: Slates) -> pd.Series:
    """Which polls ask about someone who is known not to be the nominee."""
    dem, rep = (
        ~slate.is_nominee(table[name]) & (not slate.undecided) for slate, name in zip(slates, MATCHUP, strict=True)
    )
    return dem | rep
