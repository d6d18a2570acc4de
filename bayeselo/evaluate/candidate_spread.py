"""How much a party's candidates differ, from the surveys of one cycle that asked about several."""

import numpy as np
import pandas as pd
from scipy import optimize

from bayeselo.data.contests import NATION
from bayeselo.data.polls import PollRows
from bayeselo.data.slates import MATCHUP
from bayeselo.models import candidates
from bayeselo.scale import ELO_PER_POINT

SCALES = (*candidates.SCALES, candidates.NOISE)
FEWEST_POLLS = 10  # a name that is polled less is a curiosity, and no guide to a possible nominee


def candidate_scales(rows: PollRows | None) -> dict[str, float]:
    """Where the marginal likelihood of the differences within surveys is highest.

    With their centred gaps y, prior precision Λ, and readings J and h at noise σ, its log is
    −½ [|y|² / σ² − hᵀ (Λ + J)⁻¹ h + log|Λ + J| − log|Λ| + n log σ²], for n differences.
    """
    if rows is None:
        return {}
    asked = rows.selected(None).matchups
    serious = np.all([asked.groupby(name)[name].transform("size") >= FEWEST_POLLS for name in MATCHUP], axis=0)
    surveys = candidates.Comparisons(asked[serious], rows.slates_on(None), NATION)
    scales, alike = surveys.scales, np.ones(len(surveys.gaps))
    unit, square = (
        surveys.weighted(surveys.design(scales.index), alike),
        (surveys.centred(surveys.gaps, alike) ** 2).sum(),
    )

    def cost(logs: np.ndarray) -> float:
        values = pd.Series(np.exp(logs), SCALES)
        sds, variance = values[scales].to_numpy(), values[candidates.NOISE] ** 2
        precision, information = unit.precision / variance + np.diag(sds**-2.0), unit.information / variance
        misfit = square / variance - information @ np.linalg.solve(precision, information)
        return 0.5 * (misfit + np.linalg.slogdet(precision)[1] + surveys.count * np.log(variance)) + np.log(sds).sum()

    bounds = [np.log(ELO_PER_POINT * np.array([0.05, 20]))] * len(SCALES)
    found = optimize.minimize(cost, np.log(np.full(len(SCALES), ELO_PER_POINT)), jac="3-point", bounds=bounds)
    return dict(zip(SCALES, np.exp(found.x).tolist(), strict=True))
