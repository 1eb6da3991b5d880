"""Timings, each beside a reference from the same run."""
