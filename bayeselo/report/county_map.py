"""A map of counties as data, which `counties.js` draws on a page, and `drawing.py` in Matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayeselo.data.connecticut import REGIONS
from bayeselo.data.contests import NAMES
from bayeselo.data.outlines import Outlines, Ring, load_outlines, project
from bayeselo.report.palette import LEAD_STEPS, Steps, shades
from bayeselo.wording import capitalised, joined, lead_range, level, percent

SMALL_DOT, LARGE_DOT, DOT_CORNERS = 9, 19, 16  # the radii are in the map's units
WIDTH_STEPS = shades([5, 10, 15, 20], " points")


@dataclass(frozen=True)
class Layer:
    """One way to colour the counties. `name` is on its button, and `title` on a saved picture."""

    name: str
    title: str
    steps: Steps
    colours: Sequence[str]


@dataclass(frozen=True)
class CountyMap:
    """Each sequence has an item for each county. One that cannot be placed has no rings, and can still be found."""

    fips: Sequence[str]
    names: Sequence[str]
    states: Sequence[str]
    rings: Sequence[Sequence[Ring]]
    details: Sequence[str]
    layers: Sequence[Layer]
    state_rings: dict[str, list[Ring]]
    caption: str

    def for_page(self) -> dict[str, object]:
        return {
            **{name: getattr(self, name) for name in ("fips", "names", "states", "details", "layers")},
            "paths": [_path(rings) for rings in self.rings],
            "statePaths": {state: _path(rings) for state, rings in self.state_rings.items()},
            "stateNames": {
                state: NAMES[state] for state in sorted({*self.states, *self.state_rings}, key=NAMES.__getitem__)
            },
        }


def county_map(counties: pd.DataFrame, layers: Sequence[Layer], details: Sequence[str]) -> CountyMap:
    """`counties` has name, state, latitude and longitude, by FIPS code. `details` is each one's text on hovering."""
    outlines, states = load_outlines(), set(counties["state"])
    rings = _rings(counties, outlines)
    unplaced = sorted({NAMES[state] for state, each in zip(counties["state"], rings, strict=True) if not each})
    notes = [] if outlines else ["The outlines could not be downloaded, so each county is a dot at its centre."]
    if outlines and counties.index.isin(REGIONS["fips"]).any():
        notes.append("Connecticut’s planning regions are newer than the outlines, so each is a dot at its centre.")
    if unplaced:
        notes.append(f"Not drawn, for want of an outline: counties of {joined(unplaced)}. Search finds them.")
    borders = {} if outlines is None else outlines.states
    shown = {state: each for state, each in borders.items() if state in states or len(states) > 1}
    columns = (counties.index.tolist(), counties["name"].tolist(), counties["state"].tolist())
    return CountyMap(*columns, rings, details, layers, shown, " ".join(notes))


def lead_layer(shares: pd.Series, name: str = "Lead", title: str = "The expected lead in each county") -> Layer:
    return Layer(name, title, LEAD_STEPS, LEAD_STEPS.of(shares))


def uncertainty_layer(counties: pd.DataFrame, interval: float) -> Layer:
    title = f"How uncertain it is: the width of the {level(interval)} on the lead"
    return Layer("Uncertainty", title, WIDTH_STEPS, WIDTH_STEPS.of(200 * (counties["share_hi"] - counties["share_lo"])))


def forecast_details(counties: pd.DataFrame, names: tuple[str, str], interval: float) -> list[str]:
    """Who leads each county, by how much, and how surely."""
    details = []
    for share, low, high, p_dem in counties[["share", "share_lo", "share_hi", "p_dem"]].to_numpy().tolist():
        leader, chance = (names[0], p_dem) if share > 0.5 else (names[1], 1 - p_dem)
        details.append(
            f"{capitalised(leader)} by {abs(200 * share - 100):.1f} points\n"
            f"{level(interval)}: {lead_range(low, high)}\nChance for {leader}: {percent(chance)}"
        )
    return details


def forecast_map(counties: pd.DataFrame, names: tuple[str, str], interval: float) -> CountyMap:
    """Of a table that also has share, share_lo, share_hi and p_dem."""
    layers = [lead_layer(counties["share"]), uncertainty_layer(counties, interval)]
    return county_map(counties, layers, forecast_details(counties, names, interval))


def _rings(counties: pd.DataFrame, outlines: Outlines | None) -> list[list[Ring]]:
    """A county that is known, but has no shape, is a dot at its centre, as are Connecticut's planning regions."""
    turn = np.linspace(0, 2 * np.pi, DOT_CORNERS, endpoint=False)
    circle, regions = np.column_stack([np.cos(turn), np.sin(turn)]), REGIONS.set_index("fips")
    found = []
    for fips, state, north, east in counties[["state", "latitude", "longitude"]].itertuples():
        rings = outlines.counties.get(fips, []) if outlines else []
        if is_region := fips in regions.index:  # early releases saved a guess at its centre
            north, east = regions.loc[fips, ["latitude", "longitude"]]
        if not rings and (is_region or not outlines or fips in outlines.counties) and np.isfinite(north + east):
            dot = ((LARGE_DOT if is_region or not outlines else SMALL_DOT) * circle).round().astype(int)
            rings = [project(np.array([east]), np.array([north]), state) + dot]
        found.append(rings)
    return found


def _path(rings: Sequence[Ring]) -> str:
    """As SVG, in steps from corner to corner, which are shorter to write than the corners."""
    steps = (" ".join(map(str, (ring[1:] - ring[:-1]).ravel().tolist())) for ring in rings)
    return "".join(f"M{ring[0, 0]} {ring[0, 1]}l{each}z" for ring, each in zip(rings, steps, strict=True))
