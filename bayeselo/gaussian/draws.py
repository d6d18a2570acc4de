"""What both samplers are asked for, and what they return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral

from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.diagnostics import Diagnostics
from bayeselo.gaussian.posterior import Predictions

AIMED_SHARE_ESS = 1000
LIMITS = {"chains": (1, 32), "draws": (10, 20_000), "cores": (1, 1024), "seed": (0, 2**64)}


@dataclass(frozen=True)
class Sampling:
    """`draws` is for each chain. Without `pointwise` there is nothing by observation. `nuts` goes to `pm.sample`."""

    chains: int = 2
    draws: int | None = None
    seed: int = 0
    cores: int = 2
    progress: bool = True
    pointwise: bool = True
    nuts: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if (name, value) != ("draws", None) and not (isinstance(value, Integral) and low <= int(value) <= high):
                raise BayeseloError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")

    def satisfied_by(self, diagnostics: Diagnostics) -> bool:
        """A length that the user chose is only added to if the fit would fail."""
        return not diagnostics.problems and (self.draws is not None or diagnostics.ess_share_min >= AIMED_SHARE_ESS)

    @classmethod
    def of(cls, options: Mapping[str, object]) -> Sampling:
        """Options that are not ours are for `pm.sample`."""
        ours = {name: value for name, value in options.items() if name in (*LIMITS, "progress", "pointwise")}
        return cls(**ours, nuts={name: value for name, value in options.items() if name not in ours})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Draws:
    """Every array starts with the axes (chain, draw). `final` may hold several draws for each draw of the rest."""

    scales: dict[str, Float[Array, "chain draw"]]
    latents: dict[str, Array]
    final: Float[Array, "chain final_draw node"]
    stats: dict[str, Array]
    leave_one_out: Predictions | None = None  # given each draw of the scales

    @property
    def shape(self) -> tuple[int, ...]:
        return self.stats["lp"].shape


type Diagnose = Callable[[Draws], Diagnostics]
