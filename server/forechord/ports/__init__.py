"""The outside world: a port for each way in or out."""
