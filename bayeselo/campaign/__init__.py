"""A campaign day by day: the history of a forecast, and why it changed."""
