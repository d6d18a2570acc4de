"""The outlines of counties and states, on a flat map with Alaska and Hawaii set below the south-west."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np

from bayeselo.data.counties import RENAMED, STATE_OF_FIPS
from bayeselo.data.downloads import fetch
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Float, Int

type Ring = Int[Array, "corner 2"]

OUTLINES = "geo/us-10m.json"
EARTH_RADIUS = 12_742  # in the map's units, which are half a kilometre
# (central meridian, latitude of the origin, the two standard parallels), then the scale and the origin's place
MAINLAND = (-96, 38, 29.5, 45.5), 1, (0, 0)
INSETS = {"AK": ((-154, 62, 55, 65), 0.33, (-3500, 2100)), "HI": ((-157, 20.5, 8, 18), 1, (-1800, 2500))}


@dataclass(frozen=True)
class Outlines:
    """Rings by FIPS code, and by state. A county of 2010 that is too small to have a shape has no rings."""

    counties: dict[str, list[Ring]]
    states: dict[str, list[Ring]]


def project(longitude: Float[Array, " point"], latitude: Float[Array, " point"], state: str) -> Int[Array, "point 2"]:
    """Across and down, by Albers' equal-area conic projection (Snyder 1987, equations 14-1 to 14-6).

    With n = (sin φ₁ + sin φ₂) / 2 and ρ(φ) = R √(cos² φ₁ + 2n (sin φ₁ − sin φ)) / n, a point is ρ(φ) from the cone's
    apex, at an angle of n (λ − λ₀).
    """
    angles, scale, origin = INSETS.get(state, MAINLAND)
    meridian, middle, south, north = np.radians(angles)
    cone = (np.sin(south) + np.sin(north)) / 2

    def from_apex(parallel: Array) -> Array:
        return EARTH_RADIUS * np.sqrt(np.cos(south) ** 2 + 2 * cone * (np.sin(south) - np.sin(parallel))) / cone

    east = (np.radians(longitude) - meridian + np.pi) % (2 * np.pi) - np.pi  # the Aleutians cross the date line
    radius = from_apex(np.radians(latitude))
    flat = np.column_stack([radius * np.sin(cone * east), radius * np.cos(cone * east) - from_apex(middle)])
    return (scale * flat + origin).round().astype(int)


@cache
def load_outlines() -> Outlines | None:
    """None if the file cannot be had: a page is worth having without it."""
    try:
        topology = json.loads(fetch(OUTLINES).read_bytes())
    except BayeseloError:
        return None
    # TopoJSON keeps each border once, as an arc of steps on a grid. A ring lists arcs, with ~i for arc i backwards.
    scale, shift = (np.array(topology["transform"][name]) for name in ("scale", "translate"))
    arcs = [np.cumsum(steps, axis=0) * scale + shift for steps in topology["arcs"]]

    def rings_by_code(layer: str, digits: int) -> dict[str, list[Ring]]:
        degrees: dict[str, dict[str, list[Array]]] = defaultdict(lambda: defaultdict(list))  # by state, then code
        for shape in topology["objects"][layer]["geometries"]:
            code, listed = f"{shape['id']:0{digits}}", shape.get("arcs", [])
            rings = listed if shape["type"] == "Polygon" else [ring for polygon in listed for ring in polygon]
            if state := STATE_OF_FIPS.get(code[:2]):
                degrees[state][code] += [
                    np.concatenate([arcs[arc][1:] if arc >= 0 else arcs[~arc][-2::-1] for arc in ring])
                    for ring in rings
                ]
        return {code: rings for state, shapes in degrees.items() for code, rings in _projected(shapes, state).items()}

    counties = rings_by_code("counties", 5)
    counties |= {new: counties[old] for old, (new, _) in RENAMED.items() if old in counties}
    counties |= {old: counties[new] for old, (new, _) in RENAMED.items() if new in counties}
    return Outlines(counties, {STATE_OF_FIPS[code]: rings for code, rings in rings_by_code("states", 2).items()})


def _projected(shapes: dict[str, list[Array]], state: str) -> dict[str, list[Ring]]:
    """A state's rings all at once, which is far quicker than one by one. Rings without an inside are dropped."""
    rings = [ring for each in shapes.values() for ring in each]
    longitude, latitude = np.concatenate([np.empty((0, 2)), *rings]).T
    flat = iter(np.split(project(longitude, latitude, state), np.cumsum([len(ring) for ring in rings])))
    projected = {code: [next(flat) for _ in each] for code, each in shapes.items()}
    return {code: [ring for ring in each if len(ring) > 2] for code, each in projected.items()}
