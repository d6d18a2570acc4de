"""The command for election night."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from bayeselo.cli import options as o
from bayeselo.cli.results import COUNTIES, DRAWS, OUTPUT, exit_if_failed, make_forecast_room
from bayeselo.errors import BayeseloError

if TYPE_CHECKING:
    from bayeselo.college.forecast import Forecast

app = typer.Typer()
tell = partial(typer.echo, err=True)


@app.command()
def night(
    saved: o.Saved,
    returns: Annotated[Path, Option(help="The count so far: fips,dem,rep and optionally reporting and time.")],
    at: Annotated[str | None, Option(help="Use the rows up to this time, such as '9:30 pm' (Eastern).")] = None,
    watch: Annotated[bool, Option("--watch", help="Update whenever the file changes, until Ctrl-C.")] = False,
    state: Annotated[str | None, Option(help="The state of the counties, if the file does not say.")] = None,
    results: o.CountyResults = None,
    seed: o.Seed = 0,
    out: o.Out = None,
    no_report: o.NoReport = False,
) -> None:
    """Update a saved forecast with county returns."""
    from bayeselo.college.loading import load_forecast
    from bayeselo.college.parts import NIGHT_FILES
    from bayeselo.counties.night import ElectionNight

    if watch and at is not None:
        raise BayeseloError("--watch follows the latest returns, so it cannot be used with --at.")
    folder = out or OUTPUT / "night"
    make_forecast_room(folder, [saved / DRAWS, returns, results], no_report, [COUNTIES, *NIGHT_FILES.values()])
    before = load_forecast(saved)
    live = ElectionNight(before, results=results, seed=seed, history=folder, state=state)

    def publish(updated: Forecast) -> None:
        for note in updated.metadata.notes[len(before.metadata.notes) :]:
            tell(note)
        typer.echo(repr(updated))
        typer.echo(f"Saved in {updated.save(folder)}" if no_report else f"Report: {updated.report(folder)}")

    if not watch:
        publish(live.update(returns, at))
        return exit_if_failed(before)
    for updated in live.watch(returns, tell):
        try:
            publish(updated)
        except BayeseloError as error:  # such as a file that is open in a spreadsheet
            tell(f"Error: {error}")
        tell(f"Watching {returns}. Press Ctrl-C to stop.")
    return None
