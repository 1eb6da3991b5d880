"""Measures the shipped models by playing to the live engine."""
