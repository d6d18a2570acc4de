"""The sources that a page credits, worked out from the inputs that its result records."""

from collections.abc import Mapping
from typing import cast

from bayeselo.data.downloads import registry
from bayeselo.data.history import UNCERTIFIED_CYCLE
from bayeselo.electoral_map import ElectoralMap
from bayeselo.wording import joined

type Settings = Mapping[str, object]

PACKAGED_POLLS = "polls_2016.csv"
FIVETHIRTYEIGHT = "FiveThirtyEight (CC BY 4.0)"
SUPPLIED = "supplied by this page’s publisher"
PAST_RESULTS = "MIT Election Data and Science Lab, FiveThirtyEight and the Federal Election Commission"
PRIORS = "The priors also learn from earlier cycles’ polls, as collected by FiveThirtyEight and The Economist."
SOURCES_2026 = (
    "Polls of 2026: The New York Times. Its uncertified results: civicAPI, Wikipedia and the Cook Political Report."
)
DEMOGRAPHICS = "Demographics: the Census Bureau, as compiled by The Economist."
LAST_GALLUP_DATE = "2024-12-31"  # of the packaged approval figures
BACKTEST_CREDITS = (
    f"Polls: {FIVETHIRTYEIGHT} and The Economist.",
    f"Results: {PAST_RESULTS}.",
    "Approval: Gallup. Growth: Bureau of Economic Analysis.",
    DEMOGRAPHICS,
)


def is_us_map(map: ElectoralMap) -> bool:
    """Whether `map` is one of ours, and not the user's own."""
    return map.office in ("presidential", "Senate")


def list_credits(about: Mapping[str, object], has_us_history: bool = True) -> list[str]:
    """Return a sentence for each source of a result.

    Args:
        about: The result's metadata, as in `summary.json`.
        has_us_history: False for a map of the user's own, which uses none of the packaged tables.
    """
    settings = cast(Settings, about["inputs"])
    hashes = cast(Mapping[str, str], about["input_hashes"])
    credits = []
    # Every table but a file of polls is recorded as "role: name".
    poll_sources = dict.fromkeys(_find_publisher(name, digest) for name, digest in hashes.items() if ": " not in name)
    if poll_sources or (about.get("polls") and not has_us_history):
        credits.append(f"Polls: {joined(poll_sources or [SUPPLIED])}.")
    if any(name.startswith("draws: ") for name in hashes):
        credits.append(f"Draws: {SUPPLIED}.")
    if not has_us_history:
        return credits
    # A stacked forecast records what its models do not share under each one's name.
    models = [settings, *(cast(Settings, value) for name, value in settings.items() if name.startswith("model "))]
    prior_means = [model["prior_mean"] for model in models if "prior_mean" in model]
    term_names = [name for model in models for name in cast(list[str], model.get("terms", []))]
    if "fundamentals" in prior_means:
        credits += _credit_figures(settings, hashes)
    credits.append(f"Past elections: {PAST_RESULTS}.")
    if prior_means:
        credits.append(PRIORS)
    if prior_means and int(str(about["as_of"])[:4]) > UNCERTIFIED_CYCLE:
        credits.append(SOURCES_2026)
    if any(name.startswith("demographic_") for name in term_names):
        credits.append(DEMOGRAPHICS)
    return credits


def describe_county_results(about: Mapping[str, object]) -> str:
    """Return where the past county results came from, to follow the words "county results"."""
    is_supplied = any(name.startswith("results: ") for name in cast(Mapping[str, str], about["input_hashes"]))
    return SUPPLIED if is_supplied else "from Algara and Amlani, and Tony McGovern for 2024"


def list_county_credits(about: Mapping[str, object]) -> list[str]:
    """Return a sentence for each further source of a result that has counties."""
    return [
        f"County results: {describe_county_results(about).removeprefix('from ')}.",
        "County outlines and places: the Census Bureau, by way of us-atlas.",
        "County demographics: MIT Election Data and Science Lab. Income and unemployment: BEA, BLS and USDA.",
    ]


def _find_publisher(file_name: str, digest: str) -> str:
    if file_name == PACKAGED_POLLS:
        return f"{FIVETHIRTYEIGHT}, by way of the dslabs package"
    publishers = registry().loc[lambda table: table["sha256"] == digest, "publisher"]
    if publishers.empty:
        return SUPPLIED
    return FIVETHIRTYEIGHT if publishers.iloc[0].startswith("FiveThirtyEight") else publishers.iloc[0]


def _credit_figures(settings: Settings, hashes: Mapping[str, str]) -> list[str]:
    supplied_names = set(cast(list[str], settings.get("figures_given", [])))
    if any(name.startswith("approval: ") for name in hashes):
        supplied_names.add("approval")
    publishers = {"approval": "Gallup", "growth": "the Bureau of Economic Analysis"}
    sources = dict.fromkeys(supplied_names, SUPPLIED)
    if str(settings.get("approval_date", "")) > LAST_GALLUP_DATE:
        sources.setdefault("approval", "the median of the polls that ElectionsUSA (CC BY 4.0) lists from Wikipedia")
    return [
        f"{name.capitalize()}: {sources[name]}; at earlier elections, from {publisher}."
        if name in sources
        else f"{name.capitalize()}: {publisher}."
        for name, publisher in publishers.items()
        if name in cast(Settings, settings.get("figures", {}))
    ]
