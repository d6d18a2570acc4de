"""A convention bounce: polls flatter a party after its convention, and the flattery fades."""

import arviz as az
import numpy as np
import pandas as pd

import bayeselo as be

LAST_NIGHTS = {"Republican": ("2016-07-21", -1), "Democratic": ("2016-07-28", 1)}  # with the party's sign in a gap
HALF_LIFE = pd.Timedelta(weeks=2)


def convention_bounce(race: be.Race) -> be.Effect:
    """A column for each convention: how much of its bounce each poll still sees."""
    middle = race.polls["start_date"] + (race.polls["end_date"] - race.polls["start_date"]) / 2
    columns = {}
    for party, (night, sign) in LAST_NIGHTS.items():
        half_lives = (middle - pd.Timestamp(night)) / HALF_LIFE
        columns[party] = np.where(half_lives >= 0, sign * 0.5**half_lives, 0)
    return be.Effect("bounce", pd.DataFrame(columns))


race = be.load_race(2016, as_of="2016-08-15")
fit = be.MRF(priors={"bounce_sd": be.Prior.around(14)}, terms=[convention_bounce]).fit(race)
print(az.summary(fit.idata, var_names=["bounce_effect"]))  # in Elo: 7 is about one point of share
print("Without the bounce:", be.MRF().fit(race).forecast(), sep="\n")
print("With it:", fit.forecast(), sep="\n")
print("Report:", fit.forecast().report("output/convention-bounce"))
