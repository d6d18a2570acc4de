"""Random effects: which pollsters lean furthest, in Elo."""

import bayeselo as be

fit = be.Effects().fit(be.load_race(2016))
print(fit.forecast())
print(fit.idata.posterior["pollster_effect"].mean(["chain", "draw"]).to_series().sort_values())
