"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import sys
import warnings

import typer

from bayeselo.cli import campaign, forecasts, night, studies
from bayeselo.errors import BayeseloError, ConvergenceWarning

INTERRUPTED = 130
COLLECT_EVERY = 1_000_000  # objects: at Python's 700, collecting garbage takes a third of the time of imports

app = typer.Typer(
    help="Bayesian Elo forecasts of US presidential and Senate elections.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(forecasts.app)
app.add_typer(campaign.app)
app.add_typer(night.app)
app.add_typer(studies.app)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # each result prints its own
    gc.set_threshold(COLLECT_EVERY)
    try:
        app()
    except BayeseloError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            typer.echo("Interrupted. No result was left half written.", err=True)
        raise
    finally:
        gc.freeze()  # or Python would collect it all once more, only to exit
