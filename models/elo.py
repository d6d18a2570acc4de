"""The state-space model: a rating path, and the K that each poll implies."""

import bayeselo as be

forecast = be.Elo().fit(be.load_race(2016)).forecast()
print(forecast)
print(forecast.ratings.loc["PA"].tail())
print(forecast.polls.query("state == 'PA'")[["pollster", "end_date", "sample_size", "implied_k"]].tail())
