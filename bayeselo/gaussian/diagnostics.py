"""Whether a sampler's draws can be trusted."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from bayeselo.gaussian.arrays import Array, Float

MAX_R_HAT, MAX_PARETO_K, MIN_ESS = 1.01, 0.7, 400
FEWEST_DRAWS = 8  # in a chain, for its halves to have an R-hat


@dataclass(frozen=True)
class Diagnostics:
    """`pareto_k` and `beyond_priors` are the collapsed sampler's: of its proposal, and draws past a prior's reach."""

    r_hat_max: float
    ess_bulk_min: float
    ess_share_min: float
    divergences: int = 0
    pareto_k: float | None = None
    beyond_priors: int = 0

    @property
    def heavy_tailed(self) -> bool:
        return self.pareto_k is not None and self.pareto_k > MAX_PARETO_K

    @property
    def problems(self) -> list[str]:
        checks = {
            f"R-hat is {self.r_hat_max:.3f}, above {MAX_R_HAT}": not self.r_hat_max <= MAX_R_HAT,
            f"bulk ESS is {self.ess_bulk_min:.0f}, below {MIN_ESS}": not self.ess_bulk_min >= MIN_ESS,
            f"{self.divergences} transitions diverged": self.divergences > 0,
            f"the proposal's Pareto k is above {MAX_PARETO_K}": self.heavy_tailed,
            f"{self.beyond_priors} draws are too far into a prior's tail to compute": self.beyond_priors > 0,
        }
        return [problem for problem, failed in checks.items() if failed]

    @property
    def warning(self) -> str | None:
        return f"DO NOT USE: this fit failed its diagnostics ({'; '.join(self.problems)})." if self.problems else None

    @classmethod
    def worst(cls, several: Iterable[Diagnostics]) -> Diagnostics:
        found = list(several)
        return cls(
            max(each.r_hat_max for each in found),
            min(each.ess_bulk_min for each in found),
            min(each.ess_share_min for each in found),
            max(each.divergences for each in found),
            max((each.pareto_k for each in found if each.pareto_k is not None), default=None),
            max(each.beyond_priors for each in found),
        )


def diagnose(
    scalars: Iterable[Float[Array, "chain draw"]], shares: Float[Array, "chain draw place"], divergences: int = 0
) -> Diagnostics:
    """ArviZ's rank-normalised R-hat and bulk ESS. A single chain is judged by its two halves."""
    from arviz_stats.base import array_stats

    blocks = [np.moveaxis(shares, -1, 0), *(draws[None] for draws in scalars)]
    if len(shares) == 1:
        blocks = [block[..., : block.shape[-1] // 2 * 2].reshape(len(block), 2, -1) for block in blocks]

    def measure(statistic: Callable[[Array], Array]) -> list[Array]:
        with np.errstate(all="ignore"):
            return [statistic(np.ascontiguousarray(block)) for block in blocks]

    with ThreadPoolExecutor(2) as pool:
        r_hats, sizes = pool.map(measure, [array_stats.rhat, partial(array_stats.ess, method="bulk")])
    r_hat, ess = np.concatenate(r_hats), [float(each.min()) for each in sizes]
    # A chain that never moves has no R-hat.
    return Diagnostics(float(np.nan_to_num(r_hat, nan=99, posinf=99).max()), min(ess), ess[0], divergences)


def pareto_k(log_ratios: Float[Array, " draw"]) -> float:
    """The tail shape of importance ratios. Above 0.7, the proposal rarely reaches some of the target's mass."""
    from arviz_stats.base import array_stats

    ratios = np.exp(log_ratios - log_ratios.max())
    return float(array_stats.pareto_khat(ratios, chain_axis=None, r_eff=1, tail="right"))
