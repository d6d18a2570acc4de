"""Changing the likelihood: Student-t polls, sampled in plain PyMC and passed through the Electoral College."""

import pymc as pm

import bayeselo as be


def student_t(race: be.Race) -> pm.Model:
    """mrf up to each poll's expected gap, and then a likelihood of our own."""
    with be.MRF().to_pymc(race, likelihood=False) as model:
        nu = pm.Gamma("poll_nu", alpha=2, beta=0.1)
        sigma = pm.math.sqrt(model["poll_sampling_sd"] ** 2 + model["poll_noise_sd"] ** 2)
        pm.StudentT("polled_gap", nu=nu, mu=model["poll_mean"], sigma=sigma, observed=model["poll_gap"], dims="poll")
    return model


race = be.load_race(2016, as_of="2016-06-01")
with student_t(race):
    idata = pm.sample(2000, tune=500, chains=2, target_accept=0.95, random_seed=0, blas_cores=1)
    pm.compute_log_likelihood(idata)

forecast = be.Forecast.from_draws(idata, race, name="mrf with Student-t polls")
print(forecast)
print(be.compare({"student_t": forecast, "mrf": be.MRF().fit(race)}))
print("Report:", forecast.report("output/student-t"))
