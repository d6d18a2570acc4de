"""Contests, results, polls, downloads and the packaged tables."""
