"""A rough posterior of the scales, independent and normal in their scores, from about a hundred likelihood calls."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from bayeselo.gaussian.arrays import Array, Float, Values
from bayeselo.gaussian.design import Design
from bayeselo.gaussian.posterior import Posterior, condition, values_by_point

type LogDensity = Callable[[Float[Array, "point scale"]], Float[Array, " point"]]

NEWTON_STEPS, LONGEST_STEP = 12, 1.5


class Peak(NamedTuple):
    centre: Float[Array, " scale"]
    width: Float[Array, " scale"]

    def by_name(self, scales: Sequence[str]) -> dict[str, Array]:
        return dict(zip(scales, np.column_stack(self), strict=True))


def log_posterior_of(design: Design, pool: Executor | None = None) -> LogDensity:
    """log p(y | scores) + log N(scores; 0, I), up to a constant."""

    def at_values(values: Values) -> float:
        return condition(design, values).log_likelihood

    def at_points(points: Float[Array, "point scale"]) -> Float[Array, " point"]:
        found = (pool.map if pool else map)(at_values, values_by_point(design.system, points))
        return np.array(list(found)) - 0.5 * (points**2).sum(axis=1)

    return at_points


def find_peak(log_density: LogDensity, start: Array, width: Array, precision: float = 0) -> Peak:
    """The centre and width along each axis, by Newton steps with finite differences one width across.

    It stops when every step is within its width, or within `precision`.
    """
    centre, size, longest = start, len(start), np.full(len(start), LONGEST_STEP)
    for taken in range(NEWTON_STEPS):
        heights = log_density(centre + np.vstack([np.zeros(size), np.diag(width), -np.diag(width)]))
        middle, above, below = heights[0], heights[1 : size + 1], heights[size + 1 :]
        # The prior alone has curvature 1.
        curvature = np.maximum((2 * middle - above - below) / width**2, 0.7)
        # Later steps may be longer, for a peak far out in the prior's tail.
        step = np.clip((above - below) / (2 * width) / curvature, -longest, longest)
        width, longest = curvature**-0.5, longest + (taken > 2) * (np.abs(step) == longest) * LONGEST_STEP
        centre = centre + 0.8 * step  # damped, because scales that stand in for each other all move at once
        if np.all(np.abs(step) < np.maximum(width, precision)):
            break
    return Peak(centre, width)


def laplace(
    design: Design, pool: Executor | None = None, start: Mapping[str, Array] | None = None, precision: float = 0
) -> Peak:
    """The peak of the scales' posterior. `start` has the (centre, width) of any scale that is roughly known."""
    known = [(start or {}).get(name, (0, 1)) for name in design.system.free]
    centre, width = np.array(known, dtype=float).reshape(-1, 2).T
    return find_peak(log_posterior_of(design, pool), centre, width, precision)


def around_peak[T](
    design: Design, peak: Peak, measure: Callable[[Posterior], T], count: int, rng: np.random.Generator, pool: Executor
) -> list[T]:
    """Measure the closed-form posterior at `count` draws of the scales, in mirrored pairs."""
    half = rng.standard_normal((count // 2, len(peak.centre)))
    points = peak.centre + peak.width * np.vstack([half, -half])
    return list(pool.map(lambda values: measure(condition(design, values)), values_by_point(design.system, points)))
