"""The error and the warning that users see."""


class BayeseloError(ValueError):
    """A problem that the user can fix. The message says how."""


class ConvergenceWarning(UserWarning):
    """A sampler failed its diagnostics, or gave way to another."""
