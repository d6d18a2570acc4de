"""Tilley and Moen's county field (2012), with Gibbs draws added for intervals."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bayeselo.counties.discrete import DiscreteField, require_solver
from bayeselo.counties.regression import RegressionForecast
from bayeselo.data.counties import Counties
from bayeselo.errors import BayeseloError

LOWEST, VALUES = 20, 60
CUTS = np.array([-22, -14, -9, -5, -1, 2, 6, 10, 15, 23])  # 11 clusters, symmetric about −1 to 1
# From the paper's map: Baca, Clear Creek, Custer, Lake, Larimer, Mesa, Montrose, Park, Saguache, Teller.
PAPER_ANCHORS = ["08009", "08019", "08027", "08065", "08069", "08077", "08085", "08093", "08109", "08119"]
ANCHORED_SHARE = 10 / 64
CHAINS, SWEEPS = 400, 40


def _to_values(shares: np.ndarray) -> np.ndarray:
    return np.clip(np.round(100 * shares) - LOWEST, 0, VALUES - 1)


def _out_of_range(shares: np.ndarray) -> np.ndarray:
    return _to_values(shares) != np.round(100 * shares) - LOWEST


def _anchors(counties: Counties, edges: np.ndarray, misfit: np.ndarray) -> np.ndarray:
    """Outside Colorado, the counties that the regression has fitted best; and one in every separate piece.

    `edges` are the borders that join a piece. A county without any is a piece of its own.
    """
    chosen, ranked = np.flatnonzero(counties.table.index.isin(PAPER_ANCHORS)), np.argsort(misfit, kind="stable")
    if not len(chosen):
        chosen = ranked[: round(ANCHORED_SHARE * len(misfit))]
    _, piece = connected_components(sparse.coo_array((np.ones(len(edges)), tuple(edges.T)), (len(misfit),) * 2), False)
    return np.union1d(chosen, [ranked[piece[ranked] == each][0] for each in set(piece) - set(piece[chosen])]).astype(
        int
    )


def forecast_by_field(
    counties: Counties, regression: RegressionForecast, seconds: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The most probable shares, (draw, county) shares, and notes."""
    require_solver()
    span = f"The field holds only Democratic shares from {LOWEST}% to {LOWEST + VALUES - 1}%"
    statewide = np.average(regression.share, weights=counties.turnout)
    if _out_of_range(statewide):
        raise BayeseloError(f"{span}, and this state is near {statewide:.0%}. Use --model bayes or regression.")
    position = {fips: index for index, fips in enumerate(counties.table.index)}
    edges = np.array([[position[one], position[other]] for one, other in counties.borders()], dtype=int).reshape(-1, 2)
    past = _to_values((counties.dem / counties.votes).to_numpy())  # (cycle, county)
    # A border that no election has seen from both sides says nothing, and would leave a new county at any value.
    edges = edges[np.isfinite(past[:, edges]).all(axis=2).any(axis=0)]
    field = DiscreteField(len(position), VALUES, edges, CUTS)
    theta = field.fit(past, rng, progress=True)
    fixed, predicted = _anchors(counties, edges, regression.misfit), _to_values(regression.share).astype(int)
    best, gap = field.most_probable(theta, {int(county): int(predicted[county]) for county in fixed}, seconds)
    best = field.middle_of_ties(best, fixed)

    # Each chain has its own draw of the anchors, and starts from the best assignment moved with them.
    anchors = _to_values(regression.draws[:CHAINS, fixed])
    start = np.clip((best + (anchors - best[fixed]).mean(axis=1, keepdims=True)).round(), 0, VALUES - 1)
    start[:, fixed] = anchors
    draws = field.gibbs(theta, start.astype(int), SWEEPS, rng, fixed)
    notes = [f"Fixed by the regression: {', '.join(counties.table['name'].iloc[fixed])}."]
    if (beyond := _out_of_range(regression.share)).any():
        notes.append(f"{span}, and the regression puts these outside: {', '.join(counties.table['name'][beyond])}.")
    notes.append(
        f"The solver stopped at --time-limit {seconds}; the best assignment may have up to {gap:.2f} more log "
        "probability."
        if gap
        else "The assignment is proved the most probable."
    )
    return (LOWEST + best) / 100, (LOWEST + draws) / 100, notes
