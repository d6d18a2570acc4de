"""The commands that study models."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from bayeselo.cli import options as o
from bayeselo.cli.request import read_race, with_options_of
from bayeselo.cli.results import OUTPUT, default_folder, exit_if_failed, make_forecast_room, make_room, report

if TYPE_CHECKING:
    from bayeselo.data.race import Race

app = typer.Typer()


@app.command()
@with_options_of(read_race)
def compare(
    race: Race,
    model: Annotated[list[str] | None, Option(help="Repeat for each model. Default: elo, effects and mrf.")] = None,
    interval: o.Interval = 0.9,
    seed: o.Seed = 0,
    out: o.Out = None,
) -> None:
    """Compare models on the same polls, and save their stacked forecast."""
    from bayeselo.evaluate import comparison
    from bayeselo.intervals import require_level

    require_level(interval)
    models = {name: o.model_from(name) for name in model or ["elo", "effects", "mrf"]}
    folder = out or default_folder("compare", race.offices, race.cycle)
    make_room(folder, "comparison", race.inputs.paths)
    make_forecast_room(folder / "stacked", race.inputs.paths, no_report=True)
    result = comparison.compare(
        {name: chosen.fit(race, seed=seed) for name, chosen in models.items()}, interval=interval
    )
    page = result.report(folder, folder / "stacked")
    typer.echo(f"Stacked forecast: {folder / 'stacked'}")
    typer.echo(repr(result))
    typer.echo(f"Report: {page}")
    exit_if_failed(result)


@app.command()
@with_options_of(read_race)
def sensitivity(
    race: Race,
    model: o.Model = "mrf",
    prior: o.Priors = None,
    seed: o.Seed = 0,
    out: o.Out = None,
    scheduler: o.Scheduler = None,
) -> None:
    """The forecast across each main prior, or across K for classic."""
    from bayeselo.evaluate import sweeps

    folder = out or default_folder("sensitivity", race.offices, race.cycle)
    make_room(folder, "sensitivity", race.inputs.paths)
    report(sweeps.sensitivity(o.model_from(model, prior), race, seed=seed, scheduler=scheduler), folder)


@app.command()
def backtest(
    office: Annotated[
        list[str] | None, Option(help="president or senate. With both, the presidency is scored from joint fits.")
    ] = None,
    cycle: Annotated[
        list[int] | None, Option(help="Repeat for each cycle. Default: all that have public polls.")
    ] = None,
    days: Annotated[
        list[int] | None,
        Option(help="Days before the election. Default: 1, 30, 60, 100, 200 and 300; with the Senate, 1 and 30."),
    ] = None,
    model: Annotated[list[str] | None, Option(help="Repeat for each. Default: all that apply, with repeat.")] = None,
    seed: o.Seed = 0,
    out: o.Out = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Score forecasts of past elections. Run it again to resume."""
    from bayeselo.data.loading import offices_named
    from bayeselo.evaluate import backtesting

    folder = out or default_folder("backtest", offices_named(office))
    make_room(folder, "backtest", [])
    plan = cycle or None, days or None, model or None
    report(backtesting.backtest(*plan, office=office, seed=seed, out=folder, scheduler=scheduler), folder)


@app.command()
def calibrate(out: o.Out = None) -> None:
    """Rebuild calibration.csv, the table of each cycle's priors for every office."""
    from bayeselo.evaluate.calibration import calibrate
    from bayeselo.folders import write_result

    output_directory = out or OUTPUT / "calibration"
    make_room(output_directory, "calibration", [])
    write_result(output_directory, "calibration", {"calibration.csv": calibrate().to_csv()})
    typer.echo(f"Table: {output_directory / 'calibration.csv'}")
