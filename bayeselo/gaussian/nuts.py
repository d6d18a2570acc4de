"""NUTS on a whole PyMC model, tried again until its diagnostics are good."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import signature

import pymc as pm
import xarray as xr

from bayeselo.errors import BayeseloError
from bayeselo.gaussian.diagnostics import Diagnostics
from bayeselo.gaussian.draws import Sampling
from bayeselo.gaussian.threads import one_blas_thread

type Options = dict[str, object]

DEFAULT_DRAWS, ATTEMPTS = 2000, 3
DEFAULT_OPTIONS: Options = {"tune": 500, "target_accept": 0.9, "compute_convergence_checks": False}
KERNEL_OPTIONS = ("target_accept", "max_treedepth")  # `pm.sample` takes these in its argument `nuts`


def sample(
    model: pm.Model,
    diagnose: Callable[[xr.DataTree], Diagnostics],
    sampling: Sampling,
    kept: Sequence[str] | None = None,
    default_draws: int = DEFAULT_DRAWS,
    default_options: Mapping[str, object] | None = None,
) -> tuple[xr.DataTree, Diagnostics]:
    """`pm.sample`; again with smaller steps after divergences, or with more draws after poor mixing.

    `kept` names the variables to keep, if not all. The options in `sampling.nuts` override `default_options`.
    """
    options, kernel_options = build_options(sampling, {"var_names": kept, **(default_options or {})})
    draws = sampling.draws or default_draws
    for _ in range(ATTEMPTS):
        with one_blas_thread():
            trace = pm.sample(draws, model=model, nuts=dict(kernel_options), **options)
        if trace["posterior"].sizes["draw"] < draws:
            raise KeyboardInterrupt  # the sampler swallows it, and returns what it has
        diagnostics = diagnose(trace)
        if sampling.satisfied_by(diagnostics):
            break
        if diagnostics.divergences:
            rejection_rate = 1 - float(str(kernel_options["target_accept"]))
            kernel_options["target_accept"] = 1 - rejection_rate / 4
        if not sampling.satisfied_by(replace(diagnostics, divergences=0)):
            draws *= 2
    return trace, diagnostics


def build_options(sampling: Sampling, default_options: Mapping[str, object]) -> tuple[Options, Options]:
    """Return the keyword arguments of `pm.sample`, and separately the contents of its argument `nuts`."""
    user_options = dict(sampling.nuts)
    nested_options = user_options.pop("nuts", {})
    if not isinstance(nested_options, Mapping):
        raise BayeseloError(f"nuts must be a dict, such as {{'target_accept': 0.95}}, not {nested_options!r}.")
    known_names = {*signature(pm.sample).parameters, *KERNEL_OPTIONS} - {"kwargs", "model"}
    if unknown_names := sorted(user_options.keys() - known_names):
        raise BayeseloError(f"{unknown_names[0]!r} is an option neither of fit nor of pm.sample.")
    if repeated_names := sorted(user_options.keys() & nested_options.keys()):
        raise BayeseloError(f"{repeated_names[0]!r} is given both as an option and in nuts. Give it once.")

    # nutpie runs its chains in this process, where "auto" would raise the BLAS thread limit to `cores`.
    # PyMC's own sampler runs them in worker processes, which "auto" limits to one thread each.
    blas_cores = "auto" if user_options.get("nuts_sampler") == "pymc" else None
    options = DEFAULT_OPTIONS | {
        "random_seed": sampling.seed,
        "chains": sampling.chains,
        "cores": sampling.cores,
        "quiet": not sampling.progress,
        "blas_cores": blas_cores,
        **default_options,
        **user_options,
    }
    kernel_options = {name: options.pop(name) for name in KERNEL_OPTIONS if name in options}
    return options, kernel_options | dict(nested_options)
