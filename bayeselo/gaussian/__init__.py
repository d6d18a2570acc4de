"""Gaussian terms, graphs and the two samplers. Nothing here knows of elections."""
