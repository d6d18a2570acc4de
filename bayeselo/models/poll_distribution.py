"""The likelihood of a poll's gap, as a PyMC distribution: Σ_k w_k N(mean, variance + s_k²), over the tails' components.

It is the density behind `log_likelihood` in `Fit.idata`. `pm.NormalMixture` has the same density, but makes a fit by
NUTS far slower, and a `pm.CustomDist` loses its density when its model is pickled for a worker process.
"""

import pytensor.tensor as pt
from pymc.distributions.distribution import Continuous, SymbolicRandomVariable
from pymc.distributions.shape_utils import implicit_size_from_params, rv_size_is_none
from pymc.pytensorf import normalize_rng_param
from pytensor.tensor import TensorVariable
from pytensor.tensor.random.utils import normalize_size_param

from bayeselo.gaussian.tails import Tails


class PollGapRV(SymbolicRandomVariable):
    """Its parameters are mean, variance, and the weights w and extra_sds s, which have the shape (component,)."""

    name = "poll_gap"
    extended_signature = "[rng],[size],(),(),(k),(k)->[rng],()"
    _print_name = ("PollGap", r"\operatorname{PollGap}")

    @classmethod
    def rv_op(
        cls, *parameters: TensorVariable, size: TensorVariable | None = None, rng: TensorVariable | None = None
    ) -> TensorVariable:
        mean, variance, weights, extra_sds = parameters
        rng, size = normalize_rng_param(rng), normalize_size_param(size)
        if rv_size_is_none(size):
            size = implicit_size_from_params(*parameters, ndims_params=cls.ndims_params)
        next_rng, component = pt.random.categorical(weights, size=size, rng=rng, return_next_rng=True)
        sd = pt.sqrt(variance + extra_sds[component] ** 2)
        final_rng, gap = pt.random.normal(mean, sd, size=size, rng=next_rng, return_next_rng=True)
        return cls(inputs=[rng, size, *parameters], outputs=[final_rng, gap])(rng, size, *parameters)


class PollGap(Continuous):
    """`mean` and `variance` are those of the first component, in Elo."""

    rv_type, rv_op = PollGapRV, PollGapRV.rv_op

    @classmethod
    def dist(cls, mean: TensorVariable, variance: TensorVariable, tails: Tails, **options: object) -> TensorVariable:
        parameters = mean, variance, tails.chances, tails.extra_sds
        return super().dist([pt.as_tensor(parameter) for parameter in parameters], **options)

    def support_point(
        rv: TensorVariable, size: TensorVariable, mean: TensorVariable, *_others: TensorVariable
    ) -> TensorVariable:  # type: ignore[misc]
        return pt.broadcast_to(mean, rv.shape)

    def logp(value: TensorVariable, *parameters: TensorVariable) -> TensorVariable:  # type: ignore[misc]
        mean, variance, weights, extra_sds = parameters
        tails = Tails(_split_components(weights), _split_components(extra_sds))
        return tails.log_density(value - mean, variance, pt)


def _split_components(values: TensorVariable) -> tuple[TensorVariable, ...]:
    return tuple(values[..., component] for component in range(values.type.shape[-1]))
