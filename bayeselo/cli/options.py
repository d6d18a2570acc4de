"""The options that commands share, and how their text is read."""

import re
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bayeselo.errors import BayeseloError

if TYPE_CHECKING:
    from bayeselo.models.classic import Classic
    from bayeselo.models.model import Model as BayesianModel

Cycle = Annotated[
    int | None, Option(help="The election year, from 2000 to 2028. Default: the one that --polls show, or 2016.")
]
Office = Annotated[
    list[str] | None, Option(help="president or senate; repeat it for one fit to both. Default: president.")
]
OneOffice = Annotated[str, Option(help="president or senate.")]
Seats = Annotated[Path | None, Option(help="senate: the races and the seats held over. Default: the packaged ones.")]
Polls = Annotated[list[Path] | None, Option(help="A poll file; repeat for several. Default: the cycle's public polls.")]
AsOf = Annotated[str | None, Option(help="Use what was public by this date. Default: election eve, or today.")]
Dem = Annotated[list[str] | None, Option(help="The Democrat's name in the poll file. Repeat it, or say any, to pool.")]
Rep = Annotated[
    list[str] | None, Option(help="The Republican's name in the poll file. Repeat it, or say any, to pool.")
]
Nominees = Annotated[Path | None, Option(help="Who is the nominee from which day: date,party,name.")]
Exclude = Annotated[list[str] | None, Option(help="Leave out this firm's polls; repeat for several.")]
State = Annotated[str | None, Option(help="Where the polls are from, if the file does not say. US is national.")]
DateOrder = Annotated[str | None, Option(help="mdy or dmy, for dates that could be either.")]
Model = Annotated[str, Option(help="classic, elo, effects or mrf.")]
Priors = Annotated[list[str] | None, Option(help="NAME=NUMBER fixes a scale; or NAME='HalfNormal(sigma=5)'.")]
Interval = Annotated[float, Option(help="The level of every credible interval.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same numbers.")]
Out = Annotated[Path | None, Option(help="The folder to write to. Default: one under output/.")]
NoReport = Annotated[
    bool, Option("--no-report", help="Write no report.html. An earlier one is removed, as it would be stale.")
]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler. Default: all local cores.")]
Saved = Annotated[Path, Argument(help="The folder of a saved forecast.")]
CountyResults = Annotated[Path | None, Option(help="Your own past county results: cycle,fips,dem,rep.")]


def pairs(options: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, _, value in (text.partition("=") for text in options or []):
        if not value.strip() or name.strip() in found:
            raise BayeseloError(f"Give {name.strip()!r} once, as NAME=VALUE.")
        found[name.strip()] = value.strip()
    return found


def numbers_or_text(options: list[str] | None) -> dict[str, float | str]:
    return {name: _number_or_text(value) for name, value in pairs(options).items()}


def model_from(name: str, priors: list[str] | None = None, **options: object) -> Classic | BayesianModel:
    from bayeselo.models.presets import model_named

    preset = model_named(name)
    options["priors"] = {scale: _prior(text) for scale, text in pairs(priors).items()} or None
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - signature(preset).parameters.keys():
        raise BayeseloError(f"--{option.replace('_', '-').replace('priors', 'prior')} does not apply to {name}.")
    return preset(**given)  # type: ignore[arg-type]


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _prior(text: str) -> object:
    from bayeselo.gaussian.priors import Prior

    if called := re.fullmatch(r"(\w+)\((.*)\)", text):
        if "=" not in called[2]:
            raise BayeseloError(f"Name the parameters of {text}, as in HalfNormal(sigma=5).")
        return Prior(called[1], **numbers_or_text(called[2].split(",")))  # type: ignore[arg-type]
    return _number_or_text(text)
