"""What names in the code mean, in words."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Entry(NamedTuple):
    title: str
    meaning: str


VIEWS = {
    "polls_alone": "Polls alone",
    "with_fundamentals": "With the fundamentals",
    "with_correction": "With the correction for polling error",
}
BOTH_OFFICES = {
    "p_both_dem": "Democrats take both",
    "p_divided": "Each party takes one",
    "p_both_rep": "Republicans take both",
}
# The presets' scales, which are in Elo. About 7 Elo is one point of share.
SCALES = {
    "national_sd": Entry("Doubt about the national prior", "how far the national result may fall from its prior mean"),
    "lean_sd": Entry("Doubt about each contest's lean", "how far a contest's lean may fall from its prior mean"),
    "lean_mixing": Entry("How neighbours' leans are linked", "how far similar states share a change of lean, 0 to 1"),
    "demographic_lean_sd": Entry(
        "Demographic shifts", "a shift in lean for each standard deviation of a demographic trait"
    ),
    "demographic_error_sd": Entry(
        "Demographic polling error", "the polling error for each standard deviation of a demographic trait"
    ),
    "regression_sd": Entry("Doubt about the lean regression", "a multiplier on the lean regression's standard errors"),
    "district_sd": Entry("Doubt about a new district", "a district with no earlier result, about its state"),
    "predictor_sd": Entry(
        "Effects of your predictors", "the effect of one standard deviation in a predictor of your own"
    ),
    "national_step_sd": Entry("How fast the nation moves", "the size of the nation's move in a week"),
    "contest_step_sd": Entry("How fast a contest moves", "the size of a contest's own move in a week"),
    "step_mixing": Entry("How neighbours' moves are linked", "how far similar states share their weekly moves, 0 to 1"),
    "national_error_sd": Entry("National polling error", "the size of the error that all polls share"),
    "contest_error_sd": Entry("Polling error in a contest", "the size of the error that a contest's polls share"),
    "error_mixing": Entry(
        "How neighbours' polling errors are linked", "how far similar states share their polling error, 0 to 1"
    ),
    "correction_doubt_sd": Entry(
        "Doubt about the correction", "a multiplier on our doubt about the expected polling error"
    ),
    "national_early_sd": Entry(
        "Error of early polls", "the further error that all polls share, a year before the election"
    ),
    "contest_early_sd": Entry(
        "Error of a contest's early polls", "the further error that a contest's polls share, a year before the election"
    ),
    "pollster_sd": Entry("How far pollsters lean", "the size of a pollster's steady lean towards one party"),
    "pollster_state_sd": Entry("Pollsters' leans by contest", "a pollster's further lean in one contest"),
    "panel_state_sd": Entry("Panels' leans by contest", "the same, for a firm that polls most states from one panel"),
    "panel_slope_sd": Entry("Panels' tilt", "such a firm's further lean for each 100 Elo of a contest's own"),
    "mode_sd": Entry("Effects of polling method", "the effect of a polling method"),
    "population_sd": Entry("Effects of who is polled", "the effect of polling others than likely voters"),
    "partisan_sd": Entry("Effects of sponsorship", "the effect of a party's sponsorship"),
    "poll_noise_sd": Entry("Noise in a poll", "a poll's own error beyond sampling"),
    "candidate_sd": Entry(
        "How candidates differ", "how much better or worse a candidate does than others of their party"
    ),
    "candidate_state_sd": Entry("How candidates differ by contest", "a candidate's further effect in one contest"),
    "matchup_noise_sd": Entry("Noise between match-ups", "the noise between match-ups that one survey asked"),
    "senate_lean_sd": Entry("Doubt about all Senate seats", "how far all seats may fall from the national mood"),
    "seat_lean_sd": Entry("Doubt about each seat", "how far a seat may fall from its prior mean, beyond its state"),
    "seat_step_sd": Entry("How fast a seat moves", "the size of a Senate race's own move in a week"),
    "senate_error_sd": Entry("Senate-wide polling error", "the further error that all Senate polls share"),
    "seat_error_sd": Entry("Polling error in a seat", "the error that a Senate race's polls share, beyond its state's"),
    "seat_outlier_sd": Entry(
        "Outlying races", "a fixed multiplier on the further spread of races far from their prior"
    ),
}
MEANINGS = {name: entry.meaning for name, entry in SCALES.items()}
SETTINGS = SCALES | {
    "k": Entry("K", "how far one week's polls move a rating"),
    "start": Entry("Starting rating", "each candidate's rating before any poll, without the last result"),
    "as_published": Entry("As published", "whether convention bounces count as candidates, as in the original post"),
}
MODELS = {
    "repeat": Entry("The last result", "Every state votes as it did at the election before. It uses no polls."),
    "classic": Entry(
        "Classic Elo", "Each week's polls in a state are a game between the candidates, and each state is a coin flip."
    ),
    "elo": Entry("Bayesian Elo", "Ratings drift from week to week, and are seen through polls that share errors."),
    "effects": Entry(
        "Pollster effects", "Bayesian Elo, with the leans of pollsters and methods, and a prior from the fundamentals."
    ),
    "mrf": Entry(
        "Linked states", "Pollster effects, with neighbouring and similar states moving, and being mispolled, together."
    ),
}
SCORES = {
    "rmse": Entry(
        "Typical miss",
        "How far a state's Democratic two-party share fell from the forecast, in points, as a root mean square (RMSE). "
        "The miss in the lead is twice this. Lower is better.",
    ),
    "bias": Entry("Bias", "The mean of forecast less result, in points. Above zero, the Democrat was overrated."),
    "crps": Entry(
        "Range score",
        "The continuous ranked probability score (CRPS), in points: a miss that also counts whether the range was too "
        "wide or too narrow. Lower is better.",
    ),
    "brier": Entry(
        "Brier score",
        "The mean squared gap between a state's chance and what happened. 0 is perfect, and always saying 50% "
        "scores 0.25.",
    ),
    "brier_electors": Entry("Brier by electors", "The Brier score, with each state weighted by its electoral votes."),
    "log_loss": Entry("Log loss", "Like the Brier score, but much harder on a confident miss. Lower is better."),
    "joint": Entry(
        "Joint score", "The log density of all the results together, which tests how they are linked. Higher is better."
    ),
    **{
        f"coverage_{level}": Entry(
            f"Inside the {level}% interval", f"The share of states' results that fell in it. The ideal is {level}%."
        )
        for level in (50, 80, 95)
    },
    "rmse_battlegrounds": Entry(
        "Battleground miss", "The typical miss in the states within 4 points of the nation at the election before."
    ),
    "crps_battlegrounds": Entry("Battleground range score", "The range score in those states."),
    "national_miss": Entry("National bias", "The forecast's national share less the result, in points."),
    "national_error": Entry("National miss", "The size of that difference, whichever way it runs."),
    "national_crps": Entry("National range score", "The range score of the national share."),
    "brier_winner": Entry("Brier on the winner", "The Brier score of the chance of winning the election."),
}
COUNTY_MODELS = {
    "bayes": "Each simulation of the statewide forecast is divided among the counties, by how they voted before and "
    "how alike counties swing.",
    "regression": "Each county is forecast by a regression on its past results and the economy. It uses no polls.",
    "field": "Each county is forecast by a regression on its past results and the economy, and then drawn towards its "
    "neighbours. It uses no polls.",
}


def model_title(name: str) -> str:
    """A user's own model keeps its name."""
    return MODELS[name].title if name in MODELS else name


def setting_title(name: str) -> str:
    return SETTINGS[name].title if name in SETTINGS else name


def explained(names: Iterable[str], entries: Mapping[str, Entry]) -> dict[str, str]:
    """Those that have an entry, each under its title and its name in the code."""
    return {f"{entries[name].title} ({name})": entries[name].meaning for name in names if name in entries}
