"""How far the forecasts of a take could be trusted."""
