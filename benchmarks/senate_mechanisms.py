"""What the presidential mechanisms add in the Senate, and what Senate polls add to the presidential backtest."""

from mechanisms import EFFECTS, print_differences, without

import bayeselo as be

SCORES = ["rmse", "bias", "crps", "joint", "brier", "coverage_80", "converged"]

if __name__ == "__main__":
    models = {
        "nothing": be.MRF(),
        "expected polling error": be.MRF(correction=0),
        "the field": without("lean_mixing", "error_mixing"),
        "heavy tails": be.MRF(heavy_tails=False),
        "effects on polls": without(*EFFECTS),
        "demographics": without("demographic_lean_sd", "demographic_error_sd"),
    }
    print_differences(be.backtest(days=[1], models=models, office="senate").scores, "nothing")

    for office in (["president"], ["president", "senate"]):
        scores = be.backtest([2020, 2024], [1], ["mrf"], office=office).scores
        print(
            office, scores.set_index(["days", "cycle"])[[*SCORES, "rmse_battlegrounds"]].round(3).to_string(), sep="\n"
        )
