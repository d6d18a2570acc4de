"""The default model: the learned strength of its fields, and a what-if."""

import arviz as az

import bayeselo as be

fit = be.MRF().fit(be.load_race(2016))
print(az.summary(fit.idata, var_names=["lean_mixing", "step_mixing", "error_mixing"]))
print(fit.forecast())
print(fit.forecast().given(FL="R"))
