"""From joint draws to seats, tipping points, what-if questions and saved forecasts."""
