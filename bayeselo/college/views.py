"""A forecast without its bets: from the polls alone, and with the fundamentals but no correction for polling error.

Each figure is kept as its mean and its quantiles, so that its interval can have any level.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr

from bayeselo.college.marginals import marginals_of
from bayeselo.college.mixture import Mixture
from bayeselo.college.possible import LEAST_CHANCE
from bayeselo.gaussian.arrays import Array, Float

POLLS_ALONE, WITH_FUNDAMENTALS, WITH_CORRECTION = "polls_alone", "with_fundamentals", "with_correction"
LEVELS = (np.arange(200) + 0.5) / 200
FIGURES = {"p_dem": (), "place_p_dem": ("place",), "share": ("place",)}


def views_of(mixtures: Mapping[str, Mixture], forecast: Mixture) -> xr.Dataset:
    """A view that `is_forecast` is reported with the forecast's own figures."""
    found = [marginals_of(mixture) for mixture in mixtures.values()]
    figures = [
        summarised(name, [getattr(each, name) for each in found], "view", *dims) for name, dims in FIGURES.items()
    ]
    same = [np.array_equal(mixture.mean, forecast.mean) for mixture in mixtures.values()]
    coords = {"view": list(mixtures), "level": LEVELS, "place": forecast.map.places}
    return xr.merge([*figures, xr.Dataset({"is_forecast": ("view", same)}, coords)])


def summarised(name: str, scenarios: Sequence[Float[Array, "scenario ..."]], across: str, *dims: str) -> xr.Dataset:
    """A figure's mean and its quantiles at the LEVELS, for each of several forecasts."""
    ordered = np.sort(scenarios, axis=1)
    quantiles = ordered[:, (LEVELS * ordered.shape[1]).astype(int)].astype(np.float32)
    return xr.Dataset(
        {name: ((across, *dims), ordered.mean(axis=1)), f"{name}_quantile": ((across, "level", *dims), quantiles)}
    )


def figure_with_ends(figures: xr.Dataset, name: str, interval: float) -> Float[Array, "3 forecast ..."]:
    """From what is `summarised`."""
    ends = np.interp([(1 - interval) / 2, (1 + interval) / 2], LEVELS, np.arange(len(LEVELS))).round().astype(int)
    mean, (low, high) = figures[name].to_numpy(), figures[f"{name}_quantile"].to_numpy()[:, ends].swapaxes(0, 1)
    return (
        np.array([mean, np.minimum(low, mean), np.maximum(high, mean)]).clip(LEAST_CHANCE, 1 - LEAST_CHANCE).round(10)
    )


def blend_views(views: Sequence[xr.Dataset], weights: Sequence[float]) -> xr.Dataset:
    """Of forecasts from the same polls."""
    blended = views[0].assign(is_forecast=xr.concat([each["is_forecast"] for each in views], "model").all("model"))
    for name in FIGURES:
        means, quantiles = ([each[key].to_numpy() for each in views] for key in (name, f"{name}_quantile"))
        pooled = np.quantile(
            np.hstack(quantiles), LEVELS, 1, method="inverted_cdf", weights=np.repeat(weights, len(LEVELS))
        )
        blended[name] = blended[name].copy(data=np.average(means, 0, weights))
        blended[f"{name}_quantile"] = blended[f"{name}_quantile"].copy(data=pooled.swapaxes(0, 1))
    return blended


def view_figures(
    views: xr.Dataset, own: Mapping[str, Float[Array, "3 ..."]], interval: float
) -> dict[str, Mapping[str, Float[Array, "3 ..."]]]:
    """By view, each of the FIGURES and the ends of its interval. The last view is the forecast, with its `own`."""
    figures = {name: figure_with_ends(views, name, interval) for name in FIGURES}
    by_view = {
        str(name): own if same else {each: figures[each][:, view] for each in FIGURES}
        for view, (name, same) in enumerate(zip(views["view"].to_numpy(), views["is_forecast"].to_numpy(), strict=True))
    }
    return by_view | {WITH_CORRECTION: own}
