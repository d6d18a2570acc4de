"""Adding terms of your own. Both samplers pick them up."""

import arviz as az
import numpy as np

import bayeselo as be


def field_length(race: be.Race) -> be.Effect:
    """Do polls taken in a day or two lean one way?"""
    days = (race.polls["end_date"] - race.polls["start_date"]).dt.days
    return be.Effect.of_groups("field_length", np.where(days < 2, "short", ""))


def great_lakes_error(race: be.Race) -> be.Level:
    """A polling error that these states share. A Level has a row for each of `race.map.units`."""
    lakes = np.isin(race.map.units, ["MI", "MN", "OH", "PA", "WI"])
    return be.Level("great_lakes_error", lakes, "great_lakes_sd", error=True)


model = be.MRF(
    priors={"field_length_sd": be.Prior.around(5), "great_lakes_sd": 10}, terms=[field_length, great_lakes_error]
)
fit = model.fit(be.load_race(2016, as_of="2016-09-01"))
print(az.summary(fit.idata, var_names=["field_length_effect", "great_lakes_error"]))
print(fit.forecast())
