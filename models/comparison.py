"""The three Bayesian models on the same polls, and their stacked forecast."""

import bayeselo as be

race = be.load_race(2016, as_of="2016-09-01")
comparison = be.compare({model.name: model().fit(race) for model in (be.Elo, be.Effects, be.MRF)})
print(comparison)
print(comparison.stacked())
