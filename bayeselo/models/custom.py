"""Any PyMC model of a race, in the shape that comparisons, backtests and sensitivity sweeps take."""

from __future__ import annotations  # so that inspect.signature does not need PyMC imported

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from scipy import special

from bayeselo.college.forecast import Forecast
from bayeselo.college.foreign import read_draws
from bayeselo.college.foreign_parts import diagnostics_of
from bayeselo.college.joint import JointForecast
from bayeselo.college.parts import groups_of
from bayeselo.college.tally import unlabelled
from bayeselo.data.inputs import Inputs
from bayeselo.data.race import Race
from bayeselo.display import as_html, as_text
from bayeselo.electoral_map import ElectoralMap
from bayeselo.errors import BayeseloError, ConvergenceWarning
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.diagnostics import Diagnostics
from bayeselo.gaussian.draws import Sampling
from bayeselo.gaussian.priors import Prior
from bayeselo.models.classic import Classic
from bayeselo.models.model import Model, sampling_inputs
from bayeselo.models.presets import model_named

if TYPE_CHECKING:
    import pymc as pm

type Fittable = Classic | Model | PyMCModel
type AnyModel = Fittable | str | pm.Model | Callable[[Race], pm.Model]

PRIOR_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class PyMCModel:
    """`build` is a function from a race to a `pm.Model` in which `var_name` is the shares, with a dim of contests.

    `sample_options` go to `pm.sample` in every fit. `own_priors` replace those of its scalar variables, by name.
    """

    build: Callable[[Race], pm.Model]
    name: str = "your model"
    var_name: str = "dem_share"
    sample_options: Mapping[str, object] = field(default_factory=dict)
    own_priors: Mapping[str, Prior] = field(default_factory=dict)

    def with_priors(self, priors: Mapping[str, object]) -> PyMCModel:
        """The same model, with these priors in the place of its own."""
        return replace(self, own_priors={**self.own_priors, **{name: Prior.of(each) for name, each in priors.items()}})

    def to_pymc(self, race: Race) -> pm.Model:
        """What `build` returns, with any priors replaced."""
        import pymc as pm

        model = self.build(race)
        if not isinstance(model, pm.Model) or self.var_name not in model.named_vars:
            raise BayeseloError(f"{self.name} must give a pm.Model with the shares in a variable {self.var_name!r}.")
        if not self.own_priors:
            return model
        with model.copy() as changed:
            replacements = {
                name: prior.parameters["value"] if prior.fixed else prior.to_pymc(f"{name}_replaced")
                for name, prior in self.own_priors.items()
            }
        return pm.do(changed, replacements, make_interventions_shared=False)

    def prior_quantiles(self, race: Race) -> dict[str, Float[Array, " 3"]]:
        """Of each scalar that was given a prior or a value: at the normal scores −1, 0 and 1."""
        import pymc as pm

        model = self.to_pymc(race)
        scalars = [each for each in (*model.free_RVs, *model.data_vars) if each.ndim == 0]
        draws = [pm.draw(each, PRIOR_DRAWS, random_seed=0, mode="FAST_COMPILE") for each in scalars]
        return {
            each.name: np.quantile(drawn, special.ndtr([-1, 0, 1])) for each, drawn in zip(scalars, draws, strict=True)
        }

    def fit(self, race: Race, **options: object) -> PyMCFit:
        """Sample by NUTS. The options are those of `Model.fit` and of `pm.sample`."""
        import pymc as pm

        from bayeselo.gaussian import nuts

        sampling, model = Sampling.of({**self.sample_options, **options}), self.to_pymc(race)

        def diagnose(trace: xr.DataTree) -> Diagnostics:
            groups = groups_of(trace)
            if (found := diagnostics_of(read_draws(trace, race.map, self.var_name), groups)) is None:
                raise BayeseloError(f"The shares of {self.name} are the same in every draw.")
            return found

        trace, _ = nuts.sample(model, diagnose, sampling)
        if sampling.pointwise and model.observed_RVs:
            trace = pm.compute_log_likelihood(trace, model=model, progressbar=False)
        fit = PyMCFit(self, race, trace, sampling)
        if fit.warning:
            warnings.warn(fit.warning, ConvergenceWarning, stacklevel=2)
        return fit


@dataclass(frozen=True, eq=False, repr=False)
class PyMCFit:
    """`idata` is what `pm.sample` returned, with its log likelihood."""

    model: PyMCModel
    race: Race
    idata: xr.DataTree
    sampling: Sampling

    @cached_property
    def _forecast(self) -> Forecast:
        found = JointForecast.from_draws(self.idata, self.race, self.model.var_name, name=self.model.name)
        inputs = found.metadata.inputs | sampling_inputs(self.sampling) | Inputs(paths=self.race.inputs.paths)
        priors = {name: repr(prior) for name, prior in self.model.own_priors.items()}
        return replace(
            found, metadata=replace(found.metadata, seed=int(self.sampling.seed), inputs=inputs, priors=priors)
        )

    def forecast(self, interval: float = 0.9) -> Forecast:
        """`interval` is the level of every credible interval."""
        return self._forecast.at_interval(interval)

    @property
    def map(self) -> ElectoralMap:
        return self._forecast.map

    @property
    def shares(self) -> Float[Array, "chain draw place"]:
        return unlabelled(self._forecast.draws)

    @property
    def warning(self) -> str | None:
        return self._forecast.warning

    def _lines(self) -> list[str | None]:
        sizes = self.idata["posterior"].sizes
        return [
            self.warning,
            f"Fit of {self.model.name} to {self.race!r}: {sizes['chain']} chains of {sizes['draw']:,} draws",
        ]

    def __repr__(self) -> str:
        return as_text(self._lines())

    def _repr_html_(self) -> str:
        return as_html(self._lines())


def as_model(given: object, name: str = "", race: Race | None = None) -> Fittable:
    """From a model, a preset's name, a function from a race to a `pm.Model`, or a `pm.Model` of this one `race`."""
    if isinstance(given, str):
        return model_named(given)()
    if isinstance(given, Classic | Model | PyMCModel):
        return given
    import pymc as pm

    if isinstance(given, pm.Model) and race is not None:
        return PyMCModel(lambda _race: given, name or "your model")
    if isinstance(given, pm.Model):
        raise BayeseloError(f"{name!r} holds the polls of one race. Give a function from a race to a pm.Model.")
    if not callable(given) or isinstance(given, type):
        raise BayeseloError(
            f"{given!r} is not a model. Give one such as be.MRF(), or a function from a race to a pm.Model."
        )
    return PyMCModel(given, name or getattr(given, "__name__", "your model"))
