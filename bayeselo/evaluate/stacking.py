"""Several forecasts of one race, mixed by weights."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from bayeselo.college.forecast import Forecast
from bayeselo.college.mixture import Mixture
from bayeselo.college.parts import Parts
from bayeselo.college.tally import labelled
from bayeselo.college.views import blend_views
from bayeselo.data.inputs import Inputs
from bayeselo.gaussian.diagnostics import Diagnostics

STACKED_DRAWS = 10_000


def stack(forecasts: Mapping[str, Forecast], weights: Mapping[str, float], interval: float) -> Forecast:
    """It has a mixture, or views, only if every forecast with any weight has. The heaviest names the odd polls."""
    first, ends = next(iter(forecasts.values())), np.cumsum([0, *(weights[name] for name in forecasts)])
    counts = np.diff(np.round(STACKED_DRAWS * ends / ends[-1]).astype(int))
    used = [(forecast, count) for forecast, count in zip(forecasts.values(), counts, strict=True) if count]
    rng = np.random.default_rng(first.metadata.seed or 0)
    shares = np.vstack([rng.choice(each.shares, count, replace=count > len(each.shares)) for each, count in used])
    mixtures = [each.parts.mixture for each, _ in used if each.parts.mixture]
    mixture = Mixture.blend(mixtures, [count for _, count in used]) if len(mixtures) == len(used) else None
    views = [each.parts.views for each, _ in used if each.parts.views is not None]
    blended = blend_views(views, [count for _, count in used]) if len(views) == len(used) else None
    heaviest = max(used, key=lambda pair: pair[1])[0].metadata
    measured = [each.metadata.diagnostics for each in forecasts.values() if each.metadata.diagnostics]
    metadata = replace(
        first.metadata,
        model="stacked",
        weights={name: weights[name] for name in forecasts},
        priors={},
        discounted=heaviest.discounted,
        decisive=heaviest.decisive,
        notes=tuple(dict.fromkeys(note for each, _ in used for note in each.metadata.notes)),
        cautions=tuple(dict.fromkeys(caution for each, _ in used for caution in each.metadata.cautions)),
        inputs=_inputs_of_all({name: each.inputs for name, each in forecasts.items()}),
        diagnostics=Diagnostics.worst(measured) if measured else None,
        warning=first_warning(forecasts),
    )
    draws = labelled(rng.permutation(shares)[None], first.map)
    return Forecast(draws, first.map, metadata, Parts(mixture=mixture, views=blended), interval)


def first_warning(forecasts: Mapping[str, Forecast]) -> str | None:
    return next((f"{each.warning} ({name})" for name, each in forecasts.items() if each.warning), None)


def _inputs_of_all(inputs: Mapping[str, Inputs]) -> Inputs:
    """What the models do not share is recorded under each one's name."""
    merged = reduce(or_, inputs.values())
    shared = {
        key: value
        for key, value in merged.settings.items()
        if all(each.settings.get(key) == value for each in inputs.values())
    }
    own = {
        f"model {name}": {key: value for key, value in each.settings.items() if key not in shared}
        for name, each in inputs.items()
    }
    return replace(merged, settings={**shared, **own})
