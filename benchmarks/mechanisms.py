"""What each mechanism adds: the backtest of mrf with one of them taken out at a time."""

import bayeselo as be
from bayeselo.evaluate.differences import compute_differences
from bayeselo.models.nation import national_prior, national_repeat

EFFECTS = ["pollster_sd", "pollster_state_sd", "panel_state_sd", "mode_sd", "population_sd", "partisan_sd"]
DAYS = (1, 60, 300)


def mixed_mean(nation, leans):
    """The national prior of one prior mean, with the leans of another."""

    def national_gap(mean, race):
        regress = national_prior if mean is be.terms.fundamentals else national_repeat
        return regress(race.history, race.cycle)[0]

    def prior_mean(race):
        gaps = leans(race).gaps - national_gap(leans, race) + national_gap(nation, race)
        return nation(race)._replace(gaps=gaps)

    return prior_mean


def without(*scales):
    return be.MRF(dict.fromkeys(scales, 0))


def print_differences(scores, baseline):
    """Print each model's scores less those of `baseline`, paired by cycle, with their standard errors."""
    differences = compute_differences(scores, baseline, ["crps", "joint", "rmse"])
    table = differences.pivot_table(["difference", "standard_error"], "model", "score", sort=False)
    print(table.swaplevel(axis=1).sort_index(axis=1).round(3).to_string())
    print(f"Fits that failed their diagnostics: {(~scores['converged']).sum()}")


if __name__ == "__main__":
    models = {
        "nothing": be.MRF(),
        "expected polling error": be.MRF(correction=0),
        "heavy tails": be.MRF(heavy_tails=False),
        "early error": without("national_early_sd", "contest_early_sd"),
        "lean regression": be.Model(
            mixed_mean(be.terms.fundamentals, be.terms.last_election), be.MRF().terms, {"regression_sd": 0}
        ),
        "effects on polls": without(*EFFECTS),
        "panel slopes": without("panel_slope_sd"),
        "demographics": without("demographic_lean_sd", "demographic_error_sd"),
        "the field": without("lean_mixing", "step_mixing", "error_mixing"),
    }
    print_differences(be.backtest(days=DAYS, models=models).scores, "nothing")
