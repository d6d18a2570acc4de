"""Nguyen's recursion on weekly means of the 2016 polls, and how it depends on K."""

import bayeselo as be

race = be.load_race(2016)
fit = be.Classic(k=50).fit(race)
print(fit.forecast())
print(fit.ratings.query("state == 'PA'").tail())
print(be.sensitivity(be.Classic(), race))
