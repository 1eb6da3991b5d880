"""The outside world: one thin file for each way in or out."""
