"""Charts of pollsters, and of how well the model fits the polls. One that the forecast cannot give is None."""

import numpy as np
import xarray as xr

from bayeselo.intervals import equal_tails
from bayeselo.report.axes import lead_axis, leads, number_axis, row_axis
from bayeselo.report.chart import Boxes, Chart, Line, Rule, interval_rows
from bayeselo.report.palette import party_colours
from bayeselo.report.protocols import ForecastTables
from bayeselo.scale import to_share
from bayeselo.wording import counted, lead_range, level, margin

REPLICATES, WIDEST_SURPRISE = 20, 4


def pollster_effects(forecast: ForecastTables, count: int = 16) -> Chart | None:
    """How the busiest pollsters lean against the rest."""
    if forecast.parts.polls is None or (table := forecast.pollsters.query("polls > 0").head(count)).empty:
        return None
    table = table.sort_values("effect", ascending=False)
    shares = 0.5 + table[["effect", "effect_lo", "effect_hi"]].to_numpy()
    tips = [
        f"{firm}: {margin(share)}\n{level(forecast.interval)}: {lead_range(*ends)}\n{counted(polls, 'poll')}"
        for firm, polls, (share, *ends) in zip(table["pollster"], table["polls"], shares, strict=True)
    ]
    middle, low, high = leads(shares).T
    return Chart(
        "How the busiest pollsters lean",
        lead_axis([*low, *high, 0], f"What a firm adds to the lead, with its {level(forecast.interval)}"),
        row_axis(table["pollster"]),
        [Rule(0, colour="grey"), *interval_rows(middle, low, high, tips, party_colours(shares[:, 0]))],
        "Against other pollsters, not against the result.",
        height=20 * len(table),
    )


def predictive_check(forecast: ForecastTables) -> Chart | None:
    """The spread of the real polls, over that of polls simulated from the posterior."""
    groups = forecast.parts.fit
    simulated = groups.get("ordinary_predictive", groups.get("posterior_predictive", xr.Dataset())).get("poll_gap")
    if simulated is None or not simulated.size or "poll_gap" not in groups.get("observed_data", ()):
        return None
    real = leads(to_share(groups["observed_data"]["poll_gap"].to_numpy()))
    replicates = leads(to_share(simulated.to_numpy()[0, :REPLICATES]))
    edges = np.histogram_bin_edges(equal_tails(replicates.ravel(), 0.996), min(40, 5 + len(real) // 5))
    counts = np.array([np.histogram(polls, edges)[0] for polls in (*replicates, real)])
    across, outlines = edges.repeat(2), np.pad(counts.repeat(2, axis=1), ((0, 0), (1, 1)))
    marks = [
        Line(across, outline, width=1, colour="grey", opacity=0.5, name="Simulated" * (at == 0))
        for at, outline in enumerate(outlines[:-1])
    ]
    return Chart(
        "Real polls and simulated ones",
        lead_axis(edges, "A poll’s lead"),
        number_axis(counts, "Polls", from_zero=True, least_step=1),
        [*marks, Line(across, outlines[-1], name="Real")],
        "A posterior predictive check: the real polls should look like any set that the model simulates.",
        height=180,
    )


def poll_surprises(forecast: ForecastTables) -> Chart | None:
    """How far each poll fell from what all the others predicted, against the standard normal."""
    polls = forecast.parts.polls
    if polls is None or polls.empty or "surprise_z" not in polls:
        return None
    edges = np.linspace(-WIDEST_SURPRISE, WIDEST_SURPRISE, 33)
    counts = np.histogram(polls["surprise_z"].clip(-WIDEST_SURPRISE, WIDEST_SURPRISE), edges)[0]
    expected = len(polls) * (edges[1] - edges[0]) * np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
    tips = [counted(count, "poll") for count in counts.tolist()]
    return Chart(
        "Each poll, predicted from the rest",
        number_axis(edges, "A poll’s surprise, in standard deviations"),
        number_axis([*counts, *expected], "Polls", from_zero=True, least_step=1),
        [
            Boxes(edges[:-1], edges[1:] - 0.02, 0 * counts, counts, colour="grey", name="Real", tips=tips),
            Line(edges, expected, name="Expected"),
        ],
        "If the model has the polls’ noise right, the bars follow the curve.",
        height=180,
    )
