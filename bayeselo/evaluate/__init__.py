"""Scores, comparison, sensitivity, backtests and calibration."""
