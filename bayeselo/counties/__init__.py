"""County forecasts and election night."""
